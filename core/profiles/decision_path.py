"""Stage 3a: the ordered steps of a task, from a template or planned by the engine."""

from collections.abc import Callable

from ..domain import DocumentStore, Step, from_json, to_json
from ..engines import Engine, TaskContext
from ..tasks import task_named


def template_path(task: str) -> tuple[Step, ...]:
    return task_named(task).path


def generated_path(
    engine: Engine, context: Callable[[], TaskContext], documents: DocumentStore, key: str
) -> tuple[Step, ...]:
    """The engine's own path, planned once and then shared by every user."""
    stored = documents.get("path", key)
    if stored is None:
        steps = engine.plan_path(context())
        stored = documents.keep("path", key, {"steps": [to_json(step) for step in steps]})
    return tuple(from_json(Step, step) for step in stored["steps"])
