"""Stage 1: one pass that explains the window in raw traits."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...domain import Event, Json, RawTrait
from ...llm.schemas import listing, one_of, record, sentence
from .prompts import Asker
from .quoting import event_lines, short_ids
from .shapes import read_list, read_names, read_text

_TRAITS = 12
_EVIDENCE = 8
_TOKENS = 1200


def extract(
    asker: Asker, window: Sequence[Event], *, number: int, seed: int
) -> tuple[RawTrait, ...]:
    if not window:
        return ()
    events = short_ids("e", window)
    most = most_traits(asker)
    trait = record(text=sentence(asker.fit(240, _TOKENS, 100)), evidence=evidence_shape(events))

    def read(data: Any) -> list[tuple[str, tuple[str, ...]]]:
        listed = read_list(data, "traits")
        return [(read_text(entry, "text"), read_evidence(entry, events)) for entry in listed]

    answer = asker.ask(
        "extract",
        {"events": event_lines(events), "most": most},
        record(traits=listing(trait, 1, most)),
        read,
        tokens=_TOKENS,
        repeat=f"pass {number}, seed {seed}",
    )
    return tuple(
        RawTrait(f"r{number}.{n}", text, evidence, answer.calls)
        for n, (text, evidence) in enumerate(answer.value, 1)
    )


def most_traits(asker: Asker) -> int:
    """How many raw traits one pass may give."""
    return asker.fit(_TRAITS, _TOKENS, least=2)


def evidence_shape(events: Mapping[str, Event]) -> Json:
    return listing(one_of(events), 1, min(_EVIDENCE, len(events)))


def read_evidence(entry: Any, events: Mapping[str, Event]) -> tuple[str, ...]:
    """The ids of the cited items. Citing one twice says nothing new, and is no fault."""
    return tuple(dict.fromkeys(events[n].item.id for n in read_names(entry, "evidence", events)))
