"""Reading a named method's TOML file, which says what it is based on and what it changes."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ...domain import DocumentStore, Json, TraitscopeError, Wording, choose
from ...engines import EDITABLE_PROMPTS, PROMPTS_VERSION, BrokenPrompt, check_prompt, shipped_prompt
from ..decision_path import read_path, template_path
from ..methods import AUDITED, METHODS, SETTINGS, NamedMethod
from ..settings import ProfileSettings

BASES = tuple(name for name in METHODS if name != AUDITED)
# The kinds of document that methods are stored as: one index of all versions, and each one's text.
INDEX = "methods"
VERSION = "method version"

LONGEST = 100_000  # characters in a method's file
TOO_LONG = f"A method's file may have at most {LONGEST:,} characters."
_TOO_DEEP = "The method's file has keys or lists that are nested too deeply."
# The memory that `tomllib` takes for a dotted key grows with the square of its parts.
_DEEP_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){100}""")
_QUOTED = 300  # characters of a line that an error shows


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
