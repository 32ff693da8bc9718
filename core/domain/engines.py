"""The table of engines, and the name by which a run asks for one."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from .addresses import is_loopback
from .errors import TraitscopeError, UnknownChoice, choose

EFFORTS = ("none", "low", "medium", "high")


@dataclass(frozen=True, slots=True)
class EngineKind:
    """The properties of a kind of engine. Code checks these instead of the engine's name.

    `module` is the package under `engines/` whose `build` creates it. A `prompted` engine is a
    language model, named as `PROVIDER:MODEL`. A `paid` one is estimated and confirmed first. An
    `addressed` one is reached at a URL that the user gives, and may need no key. One with `batches`
    has a batch API. `note` is shown beside its name, where that could be misread.
    """

    module: str
    prompted: bool = False
    paid: bool = False
    deterministic: bool = False
    addressed: bool = False
    batches: bool = False
    note: str = ""


ENGINES = {
    "embedded": EngineKind("embedded", deterministic=True, note="a statistical model, not an LLM"),
    "openai": EngineKind("prompted", prompted=True, paid=True, batches=True),
    "anthropic": EngineKind("prompted", prompted=True, paid=True, batches=True),
    "compatible": EngineKind("prompted", prompted=True, paid=True, addressed=True),
}
PROVIDERS = tuple(name for name, kind in ENGINES.items() if kind.prompted)
# The name in the results of an engine that ran without one of its parts: the engine, and a note.
FALLBACKS = {
    "embedded-vocabulary": ("embedded", "not an LLM; the embedding model could not be loaded")
}


def engine_kind(name: str) -> EngineKind | None:
    """Look up the kind of an engine named in a result, such as `openai:gpt-6-luna`.

    Returns None for a name that is not an engine's, such as a reference or a file of ratings.
    """
    return ENGINES.get(name.partition(":")[0]) or ENGINES.get(name.partition("-")[0])


def engine_note(name: str) -> str:
    """Return the note to show beside an engine's name, or "" if it needs none."""
    if name in FALLBACKS:
        return FALLBACKS[name][1]
    return ENGINES[name].note if name in ENGINES else ""


def engine_label(name: str) -> str:
    """Name an engine for a heading, followed by its note if it has one."""
    note = engine_note(name)
    return f"{name} engine ({note})" if note else f"engine {name}"


@dataclass(frozen=True, slots=True)
class EngineSpec:
    """An engine's name (`embedded` or `PROVIDER:MODEL`) and options. It never holds a key.

    `base_url` is the address of a `compatible` server. `max_tokens` caps the length of replies.
    `reasoning` is one of `EFFORTS`, or empty for the model's own default.

    A model that is not on this machine reads users' review texts only with `send_reviews`.
    """

    name: str = "embedded"
    base_url: str = ""
    max_tokens: int | None = None
    reasoning: Annotated[str, Field(exclude_if=lambda effort: not effort)] = ""
    send_reviews: Annotated[bool | None, Field(exclude_if=lambda send: send is None)] = None

    def __post_init__(self) -> None:
        if not self._has_valid_name():
            forms = [f"{name}:MODEL" if kind.prompted else name for name, kind in ENGINES.items()]
            raise UnknownChoice("engine", self.name, forms)
        if self.reasoning:
            choose("reasoning effort", self.reasoning, EFFORTS)
        # It is None wherever there is nothing to consent to, so that such engines compare equal.
        remote = self.prompted and not self.on_this_machine
        object.__setattr__(self, "send_reviews", bool(self.send_reviews) if remote else None)
        if self.kind.addressed and not self.base_url:
            raise TraitscopeError(
                f"The engine '{self.name}' needs its address: add --base-url URL."
            )

    def _has_valid_name(self) -> bool:
        if self.provider not in ENGINES:
            return False
        if self.prompted:
            return bool(self.model)
        return ":" not in self.name

    @property
    def provider(self) -> str:
        return self.name.partition(":")[0]

    @property
    def model(self) -> str:
        return self.name.partition(":")[2]

    @property
    def on_this_machine(self) -> bool:
        """Whether prompts stay here. A provider's own engine never counts, whatever its address."""
        if not self.prompted:
            return True
        return self.kind.addressed and is_loopback(self.base_url)

    @property
    def reads_reviews(self) -> bool:
        """Whether it may be given users' review texts."""
        return self.on_this_machine or bool(self.send_reviews)

    @property
    def effort_key(self) -> tuple[str, ...]:
        """What the reasoning effort adds to a cache key. The default effort adds nothing."""
        return (self.reasoning,) if self.reasoning else ()

    @property
    def kind(self) -> EngineKind:
        return ENGINES[self.provider]

    @property
    def prompted(self) -> bool:
        return self.kind.prompted

    @property
    def paid(self) -> bool:
        return self.kind.paid


@dataclass(frozen=True, slots=True)
class Workload:
    """A forecast of the model calls for one purpose: `calls` are expected, and `most` possible.

    The token counts are per call and exclude reasoning, which the cost estimate adds. `methods` are
    the methods that share the calls, and `note` is shown with the estimate. `turns` is the longest
    chain of calls in which each must wait for the previous reply.
    """

    engine: EngineSpec
    purpose: str
    calls: int
    most: int
    input_tokens: int
    output_tokens: int
    methods: tuple[str, ...] = ()
    note: str = ""
    turns: int = 1
