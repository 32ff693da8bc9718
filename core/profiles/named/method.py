"""A named method: a TOML file that says what it is based on, and what it changes."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...domain import DocumentStore, Json, Step, TraitscopeError, Wording, choose, digest
from ...engines import EDITABLE_PROMPTS, PROMPTS_VERSION, BrokenPrompt, check_prompt, shipped_prompt
from ..decision_path import read_path, template_path
from ..methods import AUDITED, METHODS
from ..settings import ProfileSettings

BASES = tuple(name for name in METHODS if name != AUDITED)
# The seed and what is shown of items belong to an experiment, and are the same for all its methods.
SETTINGS = tuple(
    name for name in ProfileSettings.model_fields if name not in ("seed", "fields", "hide_titles")
)
# The kinds of document that methods are stored as: one index of all versions, and each one's text.
INDEX = "methods"
VERSION = "method version"

LONGEST = 100_000  # characters in a method's file
TOO_LONG = f"A method's file may have at most {LONGEST:,} characters."
_TOO_DEEP = "The method's file has keys or lists that are nested too deeply."
# The memory that `tomllib` takes for a dotted key grows with the square of its parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){100}""")
_QUOTED = 300  # characters of a line that an error shows
# The prompts and settings that each source of traits uses, and those that policies use.
_OF_TRAITS = {
    "apg": ("extract", "consolidate", "window", "passes", "max_traits"),
    "recagent": ("recagent", "window"),
    "agent4rec": ("agent4rec", "window"),
    "recent": ("window",),
    "none": (),
}
_OF_POLICY = ("perturb", *(s for s in SETTINGS if s not in _OF_TRAITS["apg"]))


class BrokenMethod(TraitscopeError):
    """An error in a method's file. `excerpt` shows the lines around it, if its line is known."""

    def __init__(self, fault: str, text: str = "", line: int = 0) -> None:
        self.fault = fault
        shown = []
        for number, content in enumerate(text.split("\n"), 1):
            if line and abs(number - line) <= 1:
                mark = ">" if number == line else " "
                shown.append(f"{mark} {number:>3} | {content[:_QUOTED]}".rstrip())
        self.excerpt = "\n".join(shown)
        super().__init__(f"{fault}\n{self.excerpt}".rstrip())


class _File(BaseModel):
    """The keys of a method's TOML file."""

    model_config = ConfigDict(extra="forbid")

    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")
    based_on: str
    about: str = Field(default="", max_length=500)
    prompts_version: int = Field(default=PROMPTS_VERSION, ge=1, le=PROMPTS_VERSION)
    settings: Json = Field(default_factory=dict)
    prompts: dict[str, str] = Field(default_factory=dict)
    paths: Json = Field(default_factory=dict)


@dataclass(frozen=True)
class NamedMethod:
    """One version of a user's variant of a built-in method, read from its file's `text`.

    `wording` (its prompts) and `paths` hold only what differs from the method that it is based on.
    """

    text: str
    name: str
    based_on: str
    about: str
    settings: Json
    wording: Wording
    paths: Mapping[str, tuple[Step, ...]]

    @property
    def version(self) -> str:
        """A short digest of the file's text."""
        return digest(self.text)[:8]

    @property
    def changes(self) -> list[str]:
        """A phrase for each setting, prompt and path that it changes."""
        return [
            *(f"{name} = {value}" for name, value in self.settings.items()),
            *(f"the {name} prompt" for name, _ in self.wording.replaced),
            *(f"the {task} path" for task in self.paths),
        ]

    def without(self, setting: str) -> "NamedMethod":
        """Copy the method without one of its settings."""
        return replace(self, settings={k: v for k, v in self.settings.items() if k != setting})

    def applied_to(self, settings: ProfileSettings) -> ProfileSettings:
        """Override a run's profile settings with the method's own."""
        return ProfileSettings.model_validate(settings.model_dump() | self.settings)

    @property
    def notes(self) -> list[str]:
        """Warnings about edits that have no effect, either at all or on the embedded engine."""
        notes = []
        prompts = [name for name, _ in self.wording.replaced]
        used = parts_of(self.based_on)
        if unused := [n for n in (*prompts, *self.settings, *self.paths) if not _used(n, used)]:
            notes.append(
                f"{self.based_on} never uses {', '.join(unused)}, so that edit does nothing."
            )
        if prompts:
            same = "" if self.settings or self.paths else f" There it is just {self.based_on}."
            notes.append(
                f"The embedded engine reads no prompts, so {self.name}'s edits to "
                f"{', '.join(prompts)} can't affect it.{same}"
            )
        if self.paths and "path" in used:
            notes.append(
                f"The embedded engine takes only each step's output and broad role from "
                f"{self.name}'s paths, so rewording a step may not affect it."
            )
        if unused := [name for name in ("placebo_runs", "max_probes") if name in self.settings]:
            notes.append(f"The embedded engine has no noise, so it needs no {' or '.join(unused)}.")
        return notes


def parts_of(base: str) -> tuple[str, ...]:
    """List the prompts and settings that a built-in method uses."""
    method = METHODS[base]
    guided = {"": (), "path": ("path", "plan"), "policy": ("plan", *_OF_POLICY)}[method.guidance]
    return (*_OF_TRAITS[method.source], "decide", *guided, "browse", "shared")


def _used(name: str, parts: tuple[str, ...]) -> bool:
    return name in parts if name in (*EDITABLE_PROMPTS, *SETTINGS) else "path" in parts


@lru_cache(maxsize=128)
def read_method(text: str) -> NamedMethod:
    """Parse and check a method's file. An error raises `BrokenMethod`, which shows its line."""
    if len(text) > LONGEST:
        raise TraitscopeError(TOO_LONG)
    if _DEEP_KEY.search(text):
        raise BrokenMethod(_TOO_DEEP)
    with located(text):
        file = _File.model_validate(tomllib.loads(text))
    with located(text, "based_on"):
        choose("base", file.based_on, BASES)
    for name in file.settings:
        with located(text, name):
            choose("setting", name, SETTINGS)
    with located(text, "settings"):
        settings = ProfileSettings(**file.settings).model_dump(include=set(file.settings))
    replaced = []
    for name, source in file.prompts.items():
        with located(text, name):
            choose("prompt", name, EDITABLE_PROMPTS)
            if source.strip() != shipped_prompt(name).strip():
                check_prompt(name, source)
                replaced.append((name, source))
    paths = {}
    for task, steps in file.paths.items():
        with located(text, f"paths.{task}"):
            if (path := read_path(task, steps)) != template_path(task):
                paths[task] = path
    wording = Wording(tuple(replaced))
    return NamedMethod(text, file.name, file.based_on, file.about, settings, wording, paths)


@contextmanager
def located(text: str, key: str = "") -> Iterator[None]:
    """Turn any error about the file's `key` into a `BrokenMethod` that shows its line."""
    try:
        yield
    except tomllib.TOMLDecodeError as error:
        message = f"The method's file is not valid TOML: {error}."
        found = re.search(r"at line (\d+)", message)
        raise BrokenMethod(message, text, int(found[1]) if found else 0) from error
    except RecursionError as error:
        raise BrokenMethod(_TOO_DEEP) from error
    except BrokenPrompt as error:
        line, rest = _line_of(text, error.prompt)
        if line:  # else the fault shows in a prompt that the method leaves as it is
            line += error.line
            if not rest.rstrip().endswith(("'''", '"""')):  # the prompt starts on the key's line
                line -= 1
        message = (
            f"The method is broken{_at(line)} (line {error.line} of the prompt "
            f"'{error.prompt}'): {error.reason.rstrip('.')}."
        )
        raise BrokenMethod(message, text, line) from error
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][-1]) if first["loc"] else key
        line, _ = _line_of(text, key if key.startswith("paths") else field)
        message = f"The method is broken{_at(line)}: {field}: {first['msg']}."
        raise BrokenMethod(message, text, line) from error
    except TraitscopeError as error:
        line, _ = _line_of(text, key)
        raise BrokenMethod(f"The method is broken{_at(line)}. {error}", text, line) from error


def _at(line: int) -> str:
    return f" at line {line}" if line else ""


def _line_of(text: str, key: str) -> tuple[int, str]:
    """The number and text of the line that sets the key. The number is 0 if none does."""
    start = re.compile(rf"\s*\[*(\w+\.)?{re.escape(key)}\s*[=\]]")
    lines = enumerate(text.split("\n"), 1)
    return next(((n, line) for n, line in lines if start.match(line)), (0, ""))


def latest_methods(documents: DocumentStore) -> dict[str, NamedMethod]:
    """Read the latest version of each saved method, by name."""
    index = documents.get(INDEX, INDEX) or {}
    latest = {name: documents.get(VERSION, versions[-1]) for name, versions in index.items()}
    return {name: read_method(body["text"]) for name, body in sorted(latest.items()) if body}
