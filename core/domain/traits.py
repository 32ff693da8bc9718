"""Traits, the profiles made of them, and the persona that an agent reads."""

from dataclasses import dataclass, field, replace
from typing import Any

from .decisions import Step


@dataclass(frozen=True, slots=True)
class RawTrait:
    """A trait as one extraction pass wrote it, before merging. `evidence` holds item ids."""

    id: str
    text: str
    evidence: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Trait:
    """A consolidated trait. `merged_from` holds raw trait ids, `evidence` item ids."""

    id: str
    text: str
    merged_from: tuple[str, ...] = ()
    evidence: tuple[str, ...] = ()
    calls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Dropped:
    """A raw trait that consolidation left out."""

    id: str
    reason: str


@dataclass(frozen=True, slots=True)
class Consolidation:
    """Stage 2's result, most important trait first. Each raw trait is merged or dropped, once."""

    traits: tuple[Trait, ...]
    dropped: tuple[Dropped, ...]


@dataclass(frozen=True, slots=True)
class Profile:
    """A user's traits, as one method built them. An edit makes a new version.

    `dataset` is a fingerprint. It was built from the latest items, whose ids are in `window`, and
    from the earlier `standouts`. An edited version names its `parent`. `invalid` holds the reasons
    of passes whose reply was unusable.
    """

    id: str
    user: str
    method: str
    dataset: str
    engine: str
    traits: tuple[Trait, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    window: tuple[str, ...] = ()
    raw_pools: tuple[tuple[RawTrait, ...], ...] = ()
    dropped: tuple[Dropped, ...] = ()
    invalid: tuple[str, ...] = ()
    parent: str = ""
    note: str = ""
    standouts: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Wording:
    """A named method's own prompts: pairs of a prompt's name and the text to use for it."""

    replaced: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True, slots=True)
class Persona:
    """All that an agent is told about the user it plays.

    With no `path` it answers in one go. With a path and no `attached`, every trait is visible at
    every step. `attached` maps a step id to its trait ids; a trait attached nowhere is background.
    """

    traits: tuple[Trait, ...] = ()
    path: tuple[Step, ...] = ()
    attached: dict[str, tuple[str, ...]] | None = None
    wording: Wording | None = None

    def traits_at(self, step: Step) -> tuple[Trait, ...]:
        """Return the traits that the agent applies at a step of its decision path."""
        if self.attached is None:
            return self.traits
        ids = self.attached.get(step.id, ())
        return tuple(trait for trait in self.traits if trait.id in ids)

    def reworded(self, trait_id: str, text: str) -> "Persona":
        """Return a copy in which one trait says something else."""
        traits = tuple(replace(t, text=text) if t.id == trait_id else t for t in self.traits)
        return replace(self, traits=traits)

    @property
    def background(self) -> tuple[Trait, ...]:
        """Deprioritised traits: those that the policy attaches to no step."""
        if self.attached is None:
            return ()
        used = {trait for ids in self.attached.values() for trait in ids}
        return tuple(trait for trait in self.traits if trait.id not in used)

    @property
    def text(self) -> str:
        """The persona as text for a prompt: its traits, then its decision path."""
        background = self.background
        main = [trait for trait in self.traits if trait not in background]
        parts = [
            _section("Traits", [f"- [{t.id}] {t.text}" for t in main]),
            _section("Lower priority", [f"- [{t.id}] {t.text}" for t in background]),
            _section("Decision path", [self._line(n, s) for n, s in enumerate(self.path, 1)]),
        ]
        return "\n\n".join(part for part in parts if part)

    def _line(self, number: int, step: Step) -> str:
        line = f"{number}. {step.name}: {step.instruction}"
        if self.attached is None:
            return line
        trait_ids = ", ".join(trait.id for trait in self.traits_at(step))
        return f"{line} Traits to apply: {trait_ids or 'none'}."


def _section(heading: str, lines: list[str]) -> str:
    return "\n".join([f"{heading}:", *lines]) if lines else ""
