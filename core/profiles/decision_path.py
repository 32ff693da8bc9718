"""Stage 3a: the ordered steps of a task, from a template or planned by the engine."""

import json
from collections.abc import Callable
from functools import cache

from ..domain import DATA_DIR, TASKS, DocumentStore, Step, choose, from_json, to_json
from ..engines import Engine, TaskContext


@cache
def template_path(task: str) -> tuple[Step, ...]:
    templates = json.loads((DATA_DIR / "paths.json").read_text(encoding="utf-8"))
    return tuple(Step(**step) for step in templates[choose("task", task, TASKS)])


def generated_path(
    engine: Engine, context: Callable[[], TaskContext], documents: DocumentStore, key: str
) -> tuple[Step, ...]:
    """The engine's own path, planned once and then shared by every user."""
    stored = documents.get("path", key)
    if stored is None:
        steps = engine.plan_path(context())
        stored = documents.keep("path", key, {"steps": [to_json(step) for step in steps]})
    return tuple(from_json(Step, step) for step in stored["steps"])
