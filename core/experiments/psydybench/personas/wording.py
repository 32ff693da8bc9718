"""The shipped phrases and prompt templates, and how each is filled in."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache

import numpy as np

from ....domain import DATA_DIR, Json, digest

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_CHOICE = re.compile(r"\{([^{}]*\|[^{}]*)\}")
_DEGREE = re.compile(r"\[([^\[\]|]*)\|([^\[\]]*)\]")
_DIVIDER = re.compile(r"^---[ \t]*$", re.MULTILINE)


@cache
def phrases(name: str) -> Json:
    """A file of `data/dynamics`. It is shared: do not change it in place."""
    return tomllib.loads((DATA_DIR / "dynamics" / f"{name}.toml").read_text("utf-8"))


@cache
def template(name: str) -> str:
    return (DATA_DIR / "prompts" / f"dynamics_{name}.txt").read_text("utf-8")


@cache
def wording_digest() -> str:
    """Changes with any word of the phrases or the templates."""
    files = [*DATA_DIR.glob("dynamics/*.toml"), *DATA_DIR.glob("prompts/dynamics_*.txt")]
    return digest([file.read_text("utf-8") for file in sorted(files)])


def fill(text: str, values: Mapping[str, str]) -> str:
    """Replace each `{name}` in one pass, so that braces within the values stay as they are."""
    return PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


def messages(text: str, values: Mapping[str, str]) -> tuple[str, str]:
    """A template's system and user message, which a line of three hyphens divides."""
    system, *user = _DIVIDER.split(text, maxsplit=1)
    return fill(system, values).strip(), fill("".join(user), values).strip()


def quoted(tag: str, text: str) -> str:
    """A model's text between tags that it cannot close."""
    return f"<{tag}>\n{text.replace('<', '‹').replace('>', '›')}\n</{tag}>"


def say(
    options: list[str],
    rng: np.random.Generator,
    values: Mapping[str, str] | None = None,
    strong: bool = False,
) -> str:
    """One of the phrases, with its `{a|b}` choices made and its `[mild|strong]` degree set."""

    def pick(choices: list[str]) -> str:
        return choices[int(rng.random() * len(choices))]

    text = _CHOICE.sub(lambda match: pick(match[1].split("|")), fill(pick(options), values or {}))
    text = _DEGREE.sub(lambda match: match[1 + strong], text)
    return " ".join(text.split()).replace(" .", ".")
