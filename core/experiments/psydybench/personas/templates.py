"""The phrases and prompt templates that ship with PsyDyBench, and how they are filled in."""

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
    """Read a TOML file of `data/dynamics`. The result is cached, so do not change it in place."""
    return tomllib.loads((DATA_DIR / "dynamics" / f"{name}.toml").read_text("utf-8"))


@cache
def template(name: str) -> str:
    """Read a prompt template: `portrait`, `narrative` or `rating`."""
    return (DATA_DIR / "prompts" / f"dynamics_{name}.txt").read_text("utf-8")


@cache
def wording_digest() -> str:
    """Hash all phrases and templates, so that a run can tell when any of them has changed."""
    files = [*DATA_DIR.glob("dynamics/*.toml"), *DATA_DIR.glob("prompts/dynamics_*.txt")]
    return digest([file.read_text("utf-8") for file in sorted(files)])


def fill(text: str, values: Mapping[str, str]) -> str:
    """Replace each `{name}` in one pass, so that braces within the values stay as they are."""
    return PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


def messages(text: str, values: Mapping[str, str]) -> tuple[str, str]:
    """Fill a template, and split it into a system and a user message at a line of three hyphens."""
    system, *user = _DIVIDER.split(text, maxsplit=1)
    return fill(system, values).strip(), fill("".join(user), values).strip()


def quoted(tag: str, text: str) -> str:
    """Wrap a model's text in tags that it cannot close, so that a prompt treats it as data."""
    return f"<{tag}>\n{text.replace('<', '‹').replace('>', '›')}\n</{tag}>"


def say(
    options: list[str],
    rng: np.random.Generator,
    values: Mapping[str, str] | None = None,
    strong: bool = False,
) -> str:
    """Pick one phrase at random and fill it in.

    `{name}` is replaced from `values`, `{a|b}` by a random choice, and `[mild|strong]` according to
    `strong`.
    """

    def pick(choices: list[str]) -> str:
        return choices[int(rng.random() * len(choices))]

    text = _CHOICE.sub(lambda match: pick(match[1].split("|")), fill(pick(options), values or {}))
    text = _DEGREE.sub(lambda match: match[2] if strong else match[1], text)
    return " ".join(text.split()).replace(" .", ".")
