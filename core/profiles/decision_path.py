"""Decision paths (stage 3a): a task's steps, from a template, the engine or the user."""

from collections.abc import Callable, Sequence

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ..domain import DocumentStore, Step, TraitscopeError, choose, from_json, to_json
from ..domain.decisions import Output
from ..engines import Engine, TaskContext
from ..tasks import TASKS, task_named

MOST_STEPS = 8


def template_path(task: str) -> tuple[Step, ...]:
    """Get the task's built-in decision path."""
    return task_named(task).path


def generated_path(
    engine: Engine, context: Callable[[], TaskContext], documents: DocumentStore, key: str
) -> tuple[Step, ...]:
    """Get the path that the engine plans for a task, once for all users."""
    stored = documents.get("path", key)
    if stored is None:
        steps = engine.plan_path(context())
        stored = documents.keep("path", key, {"steps": [to_json(step) for step in steps]})
    return tuple(from_json(Step, step) for step in stored["steps"])


class _WrittenStep(BaseModel):
    """A step as a user writes it, in a method's file or in Python."""

    model_config = ConfigDict(extra="forbid", from_attributes=True, str_strip_whitespace=True)

    id: str = Field(default="", pattern=r"^[a-z][a-z0-9_]{0,39}$")
    name: str = Field(min_length=1, max_length=60)
    instruction: str = Field(min_length=1, max_length=2000)
    output: Output


_STEPS = TypeAdapter(list[_WrittenStep])


def read_path(task: str, written: object) -> tuple[Step, ...]:
    """Check a user's own path, given as `Step`s or as dicts of name, instruction and output."""
    final = task_named(choose("task", task, TASKS)).output
    steps = tuple(
        Step(step.id or f"step_{n}", step.name, step.instruction, step.output)
        for n, step in enumerate(_STEPS.validate_python(written), 1)
    )
    if fault := _path_fault(steps, final):
        raise TraitscopeError(f"The path for {task} {fault}.")
    return steps


def _path_fault(steps: Sequence[Step], final: Output) -> str:
    if not 1 <= len(steps) <= MOST_STEPS:
        return f"needs 1 to {MOST_STEPS} steps"
    if len({step.id for step in steps}) < len(steps):
        return "has two steps with one id"
    if steps[-1].output != final:
        return f"must end in a step whose output is '{final}'"
    allowed = ["number"] if final == "number" else ["set", "order"]
    if any(step.output not in allowed for step in steps):
        return f"can only have steps whose output is {' or '.join(map(repr, allowed))}"
    return ""
