"""The table of engines, and the name by which a run asks for one."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from .addresses import is_loopback
from .errors import TraitscopeError, UnknownChoice, choose

EFFORTS = ("none", "low", "medium", "high")


@dataclass(frozen=True, slots=True)
class EngineKind:
    """What callers may ask about an engine, so that none of them tests its name.

    `module` is the package under `engines/` whose `build` makes it. A `prompted` engine is a
    language model, named as `PROVIDER:MODEL`. A `paid` one is estimated and confirmed first. An
    `addressed` one is reached at an address that the user gives, and may need no key. One with
    `batches` has a batch API.
    `note` goes beside its name wherever it could be taken for something else.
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
    """The kind behind a name in a result, such as `openai:gpt-6-luna` or `embedded-vocabulary`.

    None for what is no engine, such as a reference or a file of ratings.
    """
    return ENGINES.get(name.partition(":")[0]) or ENGINES.get(name.partition("-")[0])


def engine_note(name: str) -> str:
    """What to say beside a name in a result, if anything."""
    if name in FALLBACKS:
        return FALLBACKS[name][1]
    return ENGINES[name].note if name in ENGINES else ""


def engine_label(name: str) -> str:
    """Name an engine for a heading, with what it is where that could be mistaken."""
    note = engine_note(name)
    return f"{name} engine ({note})" if note else f"engine {name}"


@dataclass(frozen=True, slots=True)
class EngineSpec:
    """An engine by name: `embedded`, or `PROVIDER:MODEL`. It never holds a key.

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
        if self.provider not in ENGINES or (not self.model if self.prompted else ":" in self.name):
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
        """What the effort adds to a key: nothing by default, so that stored work is still found."""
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
    """Calls of one purpose that work is expected to make: from `calls` up to `most`.

    The token counts are per call and leave out reasoning, which the estimate adds. `methods`
    are those that share the calls, and `note` is what whoever pays should know about them.
    `turns` is how many of them, at most, must each wait for the reply to the last.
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
