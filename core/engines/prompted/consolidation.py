"""Stage 2: merging the raw pool into canonical traits."""

from collections.abc import Sequence
from typing import Any

from ...domain import Consolidation, Dropped, Event, RawTrait, Trait
from ...llm.schemas import listing, one_of, record, sentence
from ..protocol import TaskContext
from .prompts import Asker
from .quoting import (
    TRAIT_LENGTH,
    clip,
    event_lines,
    instance_facts,
    lines,
    partial_history,
    short_ids,
    window_facts,
)
from .shapes import read_list, read_mapping, read_name, read_names, read_text

REASONS = {
    "unsupported": "The history does not bear it out.",
    "contradicted": "A trait with better evidence says the opposite.",
    "vague": "It would not help to tell one item from another.",
    "minor": "It matters less than the traits that were kept.",
    "personal": "It describes the person, not their taste.",
}
_MOST_PARTS = 3


def consolidate(
    asker: Asker, raw: Sequence[RawTrait], window: Sequence[Event], context: TaskContext, limit: int
) -> Consolidation:
    """Ask the model to merge the raw traits into at most `limit` traits.

    The schema requires a "fate" for each raw trait: the traits that it went into, or the reason for
    dropping it. So none can be left out silently.
    """
    if not raw:
        return Consolidation((), ())
    events = short_ids("e", window)
    cited = {event.item.id: name for name, event in events.items()}
    most = min(limit, len(raw))
    ids = list(short_ids("t", range(most)))
    raw_ids = [trait.id for trait in raw]
    tokens = 200 + 80 * most + 20 * len(raw)
    one_fate = one_of([*ids, *REASONS])
    trait = record(id=one_of(ids), text=sentence(asker.fit(240, tokens, 100)))
    fates = record(**{name: {"$ref": "#/$defs/fate"} for name in raw_ids})
    schema = record(traits=listing(trait, 1, most), fates=fates)
    schema["$defs"] = {"fate": listing(one_fate, 1, _MOST_PARTS)}
    pool = lines(
        {
            "id": trait.id,
            "text": clip(trait.text, TRAIT_LENGTH),
            "evidence": [cited[item] for item in trait.evidence if item in cited],
        }
        for trait in raw
    )
    answer = asker.ask(
        "consolidate",
        {
            "reasons": REASONS,
            "task": context.description,
            "instance": instance_facts(context.example),
            "events": event_lines(events) + partial_history(window),
            "seen": window_facts(window),
            "raw": pool,
            "most": most,
        },
        schema,
        lambda data: _read(data, ids, raw_ids),
        tokens=tokens,
    )
    texts, fate = answer.value
    traits = []
    for number, (name, text) in enumerate(texts.items(), 1):
        sources = [source for source in raw if name in fate[source.id]]
        evidence = tuple(dict.fromkeys(item for source in sources for item in source.evidence))
        merged_from = tuple(source.id for source in sources)
        traits.append(Trait(f"t{number}", text, merged_from, evidence, answer.calls))
    dropped = [Dropped(name, REASONS[to[0]]) for name, to in fate.items() if to[0] in REASONS]
    return Consolidation(tuple(traits), tuple(dropped))


def _read(
    data: Any, ids: Sequence[str], raw_ids: Sequence[str]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Read the reply as the traits' texts by id, and each raw trait's fate by id.

    Traits with the same text are merged. A trait with no source is an invention, and is dropped.
    """
    listed = read_list(data, "traits")
    if len(listed) > len(ids):
        raise ValueError(f'"traits" lists more than {len(ids)}')
    texts = {read_name(read_text(t, "id"), ids, "id"): read_text(t, "text") for t in listed}
    if len(texts) < len(listed):
        raise ValueError('"traits" repeats an id')
    first = {text.casefold(): name for name, text in reversed(texts.items())}
    fates = {}
    for raw, fate in read_mapping(data, "fates", raw_ids).items():
        parts = fate if isinstance(fate, list) else [fate]
        names = read_names({"fates": parts}, "fates", [*texts, *REASONS])
        merged_into = [first[texts[name].casefold()] for name in names if name in texts]
        fates[raw] = merged_into or names  # if it went into no trait, the names are reasons
    used = {name for names in fates.values() for name in names}
    sourced = {name: text for name, text in texts.items() if name in used}
    if not sourced:
        raise ValueError('"fates" merges no raw trait into any of the traits')
    return sourced, fates
