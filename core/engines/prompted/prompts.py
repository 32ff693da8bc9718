"""The prompt files in `data/prompts`, and asking a model with one."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

import jinja2

from ...domain import DATA_DIR, Catalogue, Json, digest
from ...llm import Answer, Model
from .quoting import dataset_facts

T = TypeVar("T")

VERSIONS = {
    "shared": 1,
    "extract": 1,
    "consolidate": 1,
    "plan": 1,
    "perturb": 1,
    "decide": 1,
    "recagent": 1,
    "agent4rec": 1,
    "audit": 1,
    "browse": 1,
}
_NOT_OF_PROFILES = ("audit", "browse")

_FOLDER = DATA_DIR / "prompts"
_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(_FOLDER),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)


def _file(name: str) -> str:
    return f"{name}.v{VERSIONS[name]}.jinja"


@cache
def prompts_digest() -> str:
    """Changes with any word of an engine's prompts, so that profiles from others are not reused."""
    return digest_of(name for name in VERSIONS if name not in _NOT_OF_PROFILES)


def digest_of(names: Iterable[str]) -> str:
    return digest([(_FOLDER / _file(name)).read_text(encoding="utf-8") for name in names])


def render(name: str, values: Json) -> tuple[str, str]:
    """A prompt's shared part and the part that is particular to one call."""
    template = _ENVIRONMENT.get_template(_file(name))
    shared = _ENVIRONMENT.get_template(_file("shared")).module
    context = template.new_context({"shared": shared, **values})
    system, user = ("".join(template.blocks[part](context)).strip() for part in ("system", "user"))
    return system, user


class Asker:
    """Puts prompts about one catalogue to one model."""

    def __init__(self, catalogue: Catalogue, model: Model) -> None:
        self.catalogue = catalogue
        self._model = model
        self._facts = dataset_facts(catalogue)

    def fit(self, usual: int, tokens: int, least: int = 1) -> int:
        """A count or length that shrinks when the engine's cap leaves less than `tokens`.

        A reply that is asked to be short is usable; one that is cut off is not.
        """
        cap = self._model.spec.max_tokens or tokens
        return usual if cap >= tokens else max(min(least, usual), int(usual * (cap / tokens) ** 2))

    def ask(
        self,
        prompt: str,
        values: Json,
        schema: Json,
        read: Callable[[Any], T],
        *,
        tokens: int,
        repeat: str = "",
        sent_schema: Json | None = None,
    ) -> Answer[T]:
        """`tokens` is ample room for the answer."""
        system, user = render(prompt, {"data": self._facts, **values})
        return self._model.ask(
            purpose=prompt,
            system=system,
            user=user,
            schema=schema,
            read=read,
            repeat=repeat,
            max_tokens=tokens,
            sent_schema=sent_schema,
        )
