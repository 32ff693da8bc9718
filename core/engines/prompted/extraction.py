"""Stage 1: extracting raw traits from a user's latest events."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...domain import Event, Json, RawTrait, rng_for
from ...llm.schemas import listing, one_of, record, sentence
from .prompts import Asker
from .quoting import event_lines, padded_ids, partial_history, short_ids, window_facts
from .shapes import read_list, read_names, read_text

_TRAITS = 12
_EVIDENCE = 8
_TOKENS = 1200
_ANGLES = 3
_USUAL_WINDOW = 15
_USUAL_STANDOUTS = 6


def extract(
    asker: Asker, window: Sequence[Event], *, number: int, seed: int
) -> tuple[RawTrait, ...]:
    """Do one extraction pass. Each pass has its own angle, and its own order of the events."""
    if not window:
        return ()
    events = short_ids("e", window)
    most = _most_traits(asker)
    shown = list(events.items())
    if number > 1:
        shown = [shown[n] for n in rng_for(seed, "pass", number).permutation(len(shown))]

    def schema(evidence: Json) -> Json:
        trait = record(text=sentence(asker.fit(240, _TOKENS, 100)), evidence=evidence)
        return record(traits=listing(trait, 1, most))

    def read(data: Any) -> list[tuple[str, tuple[str, ...]]]:
        listed = read_list(data, "traits")
        return [(read_text(entry, "text"), read_evidence(entry, events)) for entry in listed]

    answer = asker.ask(
        "extract",
        {
            "events": event_lines(dict(shown)) + partial_history(window),
            "seen": window_facts(window),
            "reading": number,
            "angle": (number - 1) % _ANGLES + 1,
            "most": most,
            "cited": _EVIDENCE,
        },
        schema(evidence_shape(events)),
        read,
        tokens=_TOKENS,
        repeat=f"pass {number}, seed {seed}",
        sent_schema=schema(shared_evidence_shape(events)),
    )
    return tuple(
        RawTrait(f"r{number}.{n}", text, evidence, answer.calls)
        for n, (text, evidence) in enumerate(answer.value, 1)
    )


def _most_traits(asker: Asker) -> int:
    """Return the most raw traits that one pass may give."""
    return asker.fit(_TRAITS, _TOKENS, least=2)


def evidence_shape(events: Mapping[str, Event]) -> Json:
    """Return the schema of a list that cites some of these events."""
    return listing(one_of(events), 1, min(_EVIDENCE, len(events)))


def shared_evidence_shape(events: Mapping[str, Event]) -> Json:
    """Return an evidence schema that is the same for short and full windows."""
    has_standouts = any(event.standout for event in events.values())
    usual = _USUAL_WINDOW + _USUAL_STANDOUTS if has_standouts else _USUAL_WINDOW
    return listing(one_of(padded_ids("e", len(events), usual)), 1, _EVIDENCE)


def read_evidence(entry: Any, events: Mapping[str, Event]) -> tuple[str, ...]:
    """Read the ids of the items that an entry cites, ignoring repeats."""
    return tuple(dict.fromkeys(events[n].item.id for n in read_names(entry, "evidence", events)))
