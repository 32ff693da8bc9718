"""An animated diagram of how a profile was built: history, raw traits, clusters and traits."""

from collections.abc import Sequence
from itertools import zip_longest

from core.charts.theme import GREEN, GREY, ORANGE, PINK, SKY, VERMILION, VIOLET
from core.domain import Event, Json, Levels, Profile, RawTrait, Scale, Trait, latest_events
from core.domain.wording import count
from core.profiles.wording import standouts_text

from ..common import web
from ..common.calls import open_calls
from ..common.text import item_details

_POOL_COLOURS = (SKY, ORANGE, PINK, GREEN, VIOLET, VERMILION, GREY)
_MOST_DRAWN = 40
_SAMPLED = 18


def merge_diagram(profile: Profile, window: Sequence[Event], scale: Scale | None) -> None:
    """Draw the diagram of how `profile` was built from the events in `window`."""
    shown = web.draw("merge", merge_data(profile, window, scale), key="merge", reports=["calls"])
    open_calls(shown.calls)


def merge_data(profile: Profile, window: Sequence[Event], scale: Scale | None) -> Json:
    """Build the data that `merge.js` draws."""
    raw = [trait for pool in profile.raw_pools for trait in pool]
    passes = {t.id: n for n, pool in enumerate(profile.raw_pools, 1) for t in pool}
    fates = {gone.id: f"Dropped: {gone.reason}" for gone in profile.dropped}
    for source in raw:
        if into := [f"“{t.text}”" for t in profile.traits if source.id in t.merged_from]:
            verb = "Split" if len(into) > 1 else "Merged"
            fates[source.id] = f"{verb} into {' and '.join(into)}."
    shown = _sample(window, raw)
    heading = "History, latest first"
    if len(shown) != len(window):
        heading = f"History: {len(shown)} of {len(window)} events"
    return {
        "headings": [heading, "Raw traits", "Consolidated traits"],
        "stages": _stages(profile, len(latest_events(window)), len(raw)),
        "events": [_event(event, raw, scale) for event in reversed(shown)],
        "pools": [
            {
                "number": number,
                "label": f"Pass {number}: {count(len(pool), 'trait')}",
                "colour": _POOL_COLOURS[(number - 1) % len(_POOL_COLOURS)],
                "traits": [_raw(trait, number, fates[trait.id]) for trait in pool],
            }
            for number, pool in enumerate(profile.raw_pools, 1)
        ],
        "traits": [_trait(trait, passes, len(window)) for trait in profile.traits],
        "dropped": [{"id": gone.id, "reason": gone.reason} for gone in profile.dropped],
    }


def _sample(window: Sequence[Event], raw: Sequence[RawTrait]) -> Sequence[Event]:
    """Choose the events to draw. In a long window, each trait in turn gets its latest evidence."""
    if len(window) <= _MOST_DRAWN:
        return window
    turns = zip_longest(*(trait.evidence[::-1] for trait in raw))
    cited = dict.fromkeys(item for turn in turns for item in turn if item)
    latest = dict.fromkeys(event.item.id for event in reversed(window))
    kept = list(cited | latest)[:_SAMPLED]
    return [event for event in window if event.item.id in kept]


def _stages(profile: Profile, events: int, raw: int) -> list[Json]:
    passes = count(len(profile.raw_pools), "pass")
    captions = {
        "History": f"The engine is shown the {count(events, 'latest training event')}"
        f"{standouts_text(profile)}. It sees nothing that is kept for testing.",
        "Passes": f"{passes} explain the same history, each on its own, citing the items behind "
        f"each trait: {count(raw, 'raw trait')}, repetitive on purpose.",
        "Clusters": f"Raw traits that say the same thing gather in "
        f"{count(len(profile.traits), 'cluster')}, and {len(profile.dropped)} are dropped.",
        "Traits": "Each cluster becomes one trait, the clearest first. Point at or click a "
        "trait to see its sources and evidence, or an item to see what it led to.",
    }
    return [{"name": name, "caption": caption} for name, caption in captions.items()]


def _event(event: Event, raw: Sequence[RawTrait], scale: Scale | None) -> Json:
    item = event.item
    rating = ""
    if event.rating is not None:
        rating = scale.name(event.rating) if isinstance(scale, Levels) else f"★ {event.rating:g}"
    citing = sum(item.id in trait.evidence for trait in raw)
    details = item_details(item.showing(("year", "brand", "categories", "price")))
    story = f"“{item.label}” is cited by {count(citing, 'raw trait')}."
    if event.standout:
        details = f"Earlier standout · {details}"
        story += " It is from before the latest events, and was added for its telling rating."
    return {
        "id": item.id,
        "title": item.label,
        "details": details,
        "rating": rating,
        "story": story,
    }


def _raw(trait: RawTrait, number: int, fate: str) -> Json:
    return {
        "id": trait.id,
        "text": trait.text,
        "evidence": trait.evidence,
        "calls": trait.calls,
        "story": f"Found by pass {number}, citing {count(len(trait.evidence), 'item')}. {fate}",
    }


def _trait(trait: Trait, passes: dict[str, int], events: int) -> Json:
    found = len({passes[source] for source in trait.merged_from})
    return {
        "text": trait.text,
        "sources": trait.merged_from,
        "calls": trait.calls,
        "story": f"“{trait.text}” merges {count(len(trait.merged_from), 'raw trait')} from "
        f"{count(found, 'pass')}, and rests on {len(trait.evidence)} of the {events} items.",
    }
