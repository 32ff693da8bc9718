"""Starting a method's file from another method, and showing how two differ."""

import json
import re
from collections.abc import Iterable, Sequence
from difflib import unified_diff

from ...domain import Step, choose, method_name
from ...engines import EDITABLE_PROMPTS, PROMPTS_VERSION, shipped_prompt
from ...tasks import TASKS
from ..decision_path import template_path
from ..methods import SETTINGS, NamedMethod, parts_of
from ..settings import ProfileSettings
from .method import BASES


def draft(name: str, base: str) -> str:
    """Write a method's file that copies a built-in method, with every part ready to edit."""
    parts = parts_of(choose("base", base, BASES))
    defaults = ProfileSettings().model_dump(exclude_none=True)
    lines = [
        f"name = {json.dumps(name)}",
        f'based_on = "{base}"',
        f'about = "A variant of {method_name(base)}."',
        f"prompts_version = {PROMPTS_VERSION}",
        "",
        "# Edit what you like. Whatever you leave as it is, or delete, follows the base.",
        "[settings]",
        *(f"# {s} = {json.dumps(defaults[s])}" for s in SETTINGS if s in parts and s in defaults),
        "",
        "[prompts]",
    ]
    for prompt in (part for part in parts if part in EDITABLE_PROMPTS):
        lines += [f"{prompt} = '''", shipped_prompt(prompt) + "'''", ""]
    if "path" in parts:
        for task in TASKS:
            for step in template_path(task):
                lines += [f"[[paths.{task}]]", *_step_lines(step), ""]
    return "\n".join(lines)


def renamed(text: str, name: str) -> str:
    """Change the name in a method's file."""
    line = f"name = {json.dumps(name)}"
    return re.sub(r"(?m)^[ \t]*name\s*=.*$", lambda _: line, text, count=1)


def difference(method: NamedMethod) -> str:
    """Write a unified diff from the method's base. It is empty if the method changes nothing."""
    defaults = ProfileSettings().model_dump()
    before = []
    after = []
    for name, value in method.settings.items():
        if value != defaults[name]:
            before.append(f"{name} = {defaults[name]}")
        after.append(f"{name} = {value}")
    lines = _diff("settings", before, after)
    for name, source in method.wording.replaced:
        shipped = shipped_prompt(name)
        lines += _diff(f"the {name} prompt", shipped.splitlines(), source.splitlines())
    for task, path in method.paths.items():
        lines += _diff(f"the {task} path", _path_lines(template_path(task)), _path_lines(path))
    return "\n".join(lines)


def _diff(title: str, before: Sequence[str], after: Sequence[str]) -> list[str]:
    changed = list(unified_diff(before, after, n=1, lineterm=""))[2:]
    return [f"@@ {title} @@" if line.startswith("@@") else line for line in changed]


def _step_lines(step: Step) -> list[str]:
    keys = ("id", "name", "output", "instruction")
    return [f"{key} = {json.dumps(getattr(step, key))}" for key in keys]


def _path_lines(path: Iterable[Step]) -> list[str]:
    return [f"{step.name} ({step.id}, {step.output}): {step.instruction}" for step in path]
