"""Loads and renders the prompt templates in `data/prompts`, and sends them to a model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, TypeVar

import jinja2

from ...domain import DATA_DIR, Catalogue, Json, digest
from ...llm import Answer, Model
from . import sandbox
from .one_person import for_one_person
from .quoting import dataset_facts
from .reviews import prompt_for

T = TypeVar("T")

# The prompts that profiles and decisions depend on, in the order in which they enter the digest.
OF_PROFILES = (
    "shared",
    "extract",
    "consolidate",
    "plan",
    "perturb",
    "decide",
    "recagent",
    "agent4rec",
)

EDITABLE = (*OF_PROFILES, "browse")

PROMPTS_VERSION = 3  # of the shipped texts, as a method's file names it

_FOLDER = DATA_DIR / "prompts"
_ENVIRONMENT = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True)


@dataclass(frozen=True, slots=True)
class Prompts:
    """The shipped prompts, with the texts that a named method has `replaced`.

    The shipped texts are part of stored profiles' keys, so editing one makes its profiles anew.
    `shared` names the file of the macros that the others call.
    """

    replaced: tuple[tuple[str, str], ...] = ()
    shared: str = "shared"

    def source(self, name: str) -> str:
        """Give the text of a prompt's template."""
        return dict(self.replaced).get(name) or shipped_prompt(name)

    def render(self, name: str, values: Json) -> tuple[str, str]:
        """Fill in a prompt, and return its system message and its user message."""
        if not self.replaced:
            return self._render(name, values)
        with sandbox.bounded(name):
            system, user = self._render(name, values)
            if len(system) + len(user) > sandbox.MOST_OUTPUT:
                raise ValueError(f"it is longer than {sandbox.MOST_OUTPUT:,} characters")
        return system, user

    def _template(self, name: str) -> jinja2.Template:
        own = dict(self.replaced).get(name)
        return sandbox.compiled(name, own) if own else _compiled(self.source(name))

    def _render(self, name: str, values: Json) -> tuple[str, str]:
        template = self._template(name)
        shared = self._template(self.shared).module
        context = template.new_context({"shared": shared, **values})
        system, user = ("".join(template.blocks[b](context)).strip() for b in ("system", "user"))
        return system, user


SHIPPED = Prompts()


@cache
def shipped_prompt(name: str) -> str:
    """Read the template that ships under this name."""
    return (_FOLDER / f"{name}.jinja").read_text(encoding="utf-8")


def check_prompt(name: str, source: str) -> None:
    """Raise `BrokenPrompt` if the text could not stand in for a shipped prompt."""
    blocks = sandbox.compiled(name, source).blocks
    known = sandbox.variables(shipped_prompt(name))
    if name == "decide":
        known |= {"task"}  # it is given, though the shipped text has no use for it
    if name != "shared":
        known |= {"data", "shared"}
        for block in {"system", "user"} - set(blocks):
            raise sandbox.BrokenPrompt(name, 1, f"it needs a {{% block {block} %}}")
    sandbox.require_variables(name, source, known)


@lru_cache(maxsize=128)
def _compiled(source: str) -> jinja2.Template:
    return _ENVIRONMENT.from_string(source)


def prompts_digest(prompts: Prompts = SHIPPED) -> str:
    """Make a digest of all the prompts behind a profile, for its key."""
    return digest_of(OF_PROFILES, prompts)


def digest_of(names: Iterable[str], prompts: Prompts = SHIPPED) -> str:
    """Make a digest of the texts of these prompts."""
    return digest([prompts.source(name) for name in names])


class Asker:
    """Sends prompts about one catalogue to one model."""

    def __init__(self, catalogue: Catalogue, model: Model, prompts: Prompts = SHIPPED) -> None:
        self.prompts = prompts
        self.catalogue = catalogue
        self._model = model
        self._facts = dataset_facts(catalogue)

    def fit(self, usual: int, tokens: int, least: int = 1) -> int:
        """Scale down a `usual` count or length if the engine's token cap is below `tokens`.

        Asking for a shorter reply keeps it usable, whereas one that the cap cuts off is not.
        """
        cap = self._model.spec.max_tokens or tokens
        if cap >= tokens:
            return usual
        scaled = int(usual * (cap / tokens) ** 2)
        return max(min(least, usual), scaled)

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
        """Render the named prompt with `values`, send it, and parse the reply with `read`.

        `tokens` is a generous limit on the reply's length. `repeat` tells apart deliberate repeats
        of one prompt. `sent_schema` is a more general schema to send instead, so that calls can
        share it.
        """
        system, user = self.prompts.render(prompt, {"data": self._facts, **values})
        system = prompt_for(self._model.spec, system)
        return self._model.ask(
            purpose=prompt,
            system=for_one_person(system) if self.catalogue.one_person else system,
            user=prompt_for(self._model.spec, user),
            schema=schema,
            read=read,
            repeat=repeat,
            max_tokens=tokens,
            sent_schema=sent_schema,
        )
