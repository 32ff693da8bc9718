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
from ..decision_path import template_path
from ..methods import AUDITED, METHODS
from ..settings import ProfileSettings
from .own_paths import read_path

BASES = tuple(name for name in METHODS if name != AUDITED)
# The seed and what is shown of items belong to an experiment, and are the same for all its methods.
SETTINGS = tuple(
    name for name in ProfileSettings.model_fields if name not in ("seed", "fields", "hide_titles")
)
INDEX, VERSION = "methods", "method version"  # kinds of document

LONGEST = 100_000  # characters in a method's file
TOO_LONG = f"A method's file may have at most {LONGEST:,} characters."
_TOO_DEEP = "The method's file has keys or lists that are nested too deeply."
# The memory that `tomllib` takes for a dotted key grows with the square of its parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){100}""")
_QUOTED = 300  # characters of a line that an error shows
_OF_TRAITS = {
    "apg": ("extract", "consolidate", "window", "passes", "max_traits"),
    "recagent": ("recagent", "window"),
    "agent4rec": ("agent4rec", "window"),
    "recent": ("window",),
    "none": (),
}
_OF_POLICY = ("perturb", *(s for s in SETTINGS if s not in _OF_TRAITS["apg"]))


class BrokenMethod(TraitscopeError):
    """A `fault` in a method's file. `excerpt` has the numbered lines around it, if it is on one."""

    def __init__(self, fault: str, text: str = "", line: int = 0) -> None:
        self.fault = fault
        self.excerpt = "\n".join(
            f"{'>' if n == line else ' '} {n:>3} | {words[:_QUOTED]}".rstrip()
            for n, words in enumerate(text.split("\n"), 1)
            if line and abs(n - line) <= 1
        )
        super().__init__(f"{fault}\n{self.excerpt}".rstrip())


class _File(BaseModel):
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
    """One version. `wording` and `paths` hold only what differs from the method's base."""

    text: str
    name: str
    based_on: str
    about: str
    settings: Json
    wording: Wording
    paths: Mapping[str, tuple[Step, ...]]

    @property
    def version(self) -> str:
        return digest(self.text)[:8]

    @property
    def changes(self) -> list[str]:
        return [
            *(f"{name} = {value}" for name, value in self.settings.items()),
            *(f"the {name} prompt" for name, _ in self.wording.replaced),
            *(f"the {task} path" for task in self.paths),
        ]

    def without(self, setting: str) -> "NamedMethod":
        return replace(self, settings={k: v for k, v in self.settings.items() if k != setting})

    def applied_to(self, settings: ProfileSettings) -> ProfileSettings:
        return ProfileSettings.model_validate(settings.model_dump() | self.settings)

    @property
    def notes(self) -> list[str]:
        """Which of its edits can have no effect, and where, and what else sets it apart."""
        said, prompts = [], [name for name, _ in self.wording.replaced]
        used = parts_of(self.based_on)
        if idle := [n for n in (*prompts, *self.settings, *self.paths) if not _used(n, used)]:
            said.append(f"{self.based_on} never uses {', '.join(idle)}, so that edit does nothing.")
        if prompts:
            same = "" if self.settings or self.paths else f" There it is just {self.based_on}."
            said.append(
                f"The embedded engine reads no prompts, so {self.name}'s edits to "
                f"{', '.join(prompts)} can't affect it.{same}"
            )
        if self.paths and "path" in used:
            said.append(
                f"The embedded engine takes only each step's output and broad role from "
                f"{self.name}'s paths, so rewording a step may not affect it."
            )
        if idle := [name for name in ("placebo_runs", "max_probes") if name in self.settings]:
            said.append(f"The embedded engine has no noise, so it needs no {' or '.join(idle)}.")
        return said


def parts_of(base: str) -> tuple[str, ...]:
    """The prompts and settings that a built-in method uses."""
    method = METHODS[base]
    guided = {"": (), "path": ("path", "plan"), "policy": ("plan", *_OF_POLICY)}[method.guidance]
    return (*_OF_TRAITS[method.source], "decide", *guided, "browse", "shared")


def _used(name: str, parts: tuple[str, ...]) -> bool:
    return name in parts if name in (*EDITABLE_PROMPTS, *SETTINGS) else "path" in parts


@lru_cache(maxsize=128)
def read_method(text: str) -> NamedMethod:
    """The method in a file's text. A fault is refused with its line."""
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
    replaced, paths = [], {}
    for name, source in file.prompts.items():
        with located(text, name):
            choose("prompt", name, EDITABLE_PROMPTS)
            if source.strip() != shipped_prompt(name).strip():
                check_prompt(name, source)
                replaced.append((name, source))
    for task, steps in file.paths.items():
        with located(text, f"paths.{task}"):
            if (path := read_path(task, steps)) != template_path(task):
                paths[task] = path
    wording = Wording(tuple(replaced))
    return NamedMethod(text, file.name, file.based_on, file.about, settings, wording, paths)


@contextmanager
def located(text: str, key: str = "") -> Iterator[None]:
    """Raise a fault in the file's `key` with the line that it is on."""
    try:
        yield
    except tomllib.TOMLDecodeError as error:
        said = f"The method's file is not valid TOML: {error}."
        found = re.search(r"at line (\d+)", said)
        raise BrokenMethod(said, text, int(found[1]) if found else 0) from error
    except RecursionError as error:
        raise BrokenMethod(_TOO_DEEP) from error
    except BrokenPrompt as error:
        line, rest = _line_of(text, error.prompt)
        if line:  # else the fault shows in a prompt that the method leaves as it is
            line += error.line - (not rest.rstrip().endswith(("'''", '"""')))
        said = (
            f"The method is broken{_at(line)} (line {error.line} of the prompt "
            f"'{error.prompt}'): {error.reason.rstrip('.')}."
        )
        raise BrokenMethod(said, text, line) from error
    except ValidationError as error:
        first = error.errors()[0]
        field = str(first["loc"][-1]) if first["loc"] else key
        line, _ = _line_of(text, key if key.startswith("paths") else field)
        said = f"The method is broken{_at(line)}: {field}: {first['msg']}."
        raise BrokenMethod(said, text, line) from error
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
    """The latest version of each saved method. The index lists each name's, oldest first."""
    index = documents.get(INDEX, INDEX) or {}
    latest = {name: documents.get(VERSION, versions[-1]) for name, versions in index.items()}
    return {name: read_method(body["text"]) for name, body in sorted(latest.items()) if body}
