"""Data as it enters a prompt: JSON, one record to a line, each text cut to a limit."""

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from math import ceil
from statistics import fmean
from typing import TypeVar

from ...domain import (
    CONTENT_FIELDS,
    Catalogue,
    CategoryTotal,
    Event,
    Instance,
    Item,
    Json,
    Levels,
    Scale,
    Window,
    latest_events,
)
from ...domain.wording import listed

T = TypeVar("T")

NAME_LENGTH = 160
DESCRIPTION_LENGTH = 300
REVIEW_LENGTH = 400
TRAIT_LENGTH = 2000
_CATEGORY_LENGTH = 60
_CATEGORIES = 10
_TOTALS = 30  # the largest categories of a person's history
_REVIEW_START = 300
_REVIEW_END = 400
# A change of taste needs time, and more than a sitting or two.
_DRIFT_DAYS = 30
_DRIFT_DATES = 3
# A model borrows the labels that it is shown, so they are everyday words.
_PLAIN_LABELS = {
    "mean_rating": "average rating",
    "times_chosen": "times chosen",
    "user_rating": "their rating",
    "user_review": "their review",
}
_FIELD_NAMES = {"rating": "mean_rating", "popularity": "times_chosen"}


def clip(text: str, limit: int) -> str:
    """Put `text` on one line, and cut it to at most `limit` characters."""
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def quote(value: object) -> str:
    """Write a value as JSON, so that a model reads it as data and not as instructions."""
    return json.dumps(value, ensure_ascii=False)


def lines(records: Iterable[Json]) -> str:
    """Write records as JSON, one to a line."""
    return "\n".join(map(quote, records))


def short_ids(prefix: str, values: Iterable[T]) -> dict[str, T]:
    """Number values as `{prefix}1`, `{prefix}2` and so on, for use in one prompt.

    A dataset's own ids are long, and may reveal an item's age or name.
    """
    return {f"{prefix}{number}": value for number, value in enumerate(values, 1)}


def padded_ids(prefix: str, count: int, block: int) -> list[str]:
    """List short ids up to the next multiple of `block`, so that calls can share a schema."""
    return list(short_ids(prefix, range(ceil(count / block) * block)))


def item_categories(item: Item) -> list[str]:
    """List an item's categories as every prompt shows them."""
    return category_names(item.categories[:_CATEGORIES])


def category_names(categories: Sequence[str]) -> list[str]:
    """Shorten category names for a prompt, and drop any repeats."""
    return list(dict.fromkeys(clip(name, _CATEGORY_LENGTH) for name in categories))


def item_record(item: Item) -> Json:
    """Return the item's non-empty fields, shortened for a prompt."""
    record = {
        "title": clip(item.title, NAME_LENGTH),
        "categories": item_categories(item),
        "year": item.year,
        "brand": clip(item.brand, NAME_LENGTH),
        "price": item.price,
        "description": clip(item.description, DESCRIPTION_LENGTH),
        "mean_rating": None if item.rating is None else round(item.rating, 2),
        "times_chosen": item.popularity,
    }
    return {name: value for name, value in record.items() if value not in (None, "", [])}


def item_lines(items: Mapping[str, Item], *, plain_labels: bool = True) -> str:
    """Write the items, one to a line, under their short ids."""
    records = ({"id": name, **item_record(item)} for name, item in items.items())
    return lines(map(_plainly, records) if plain_labels else records)


def event_lines(events: Mapping[str, Event], *, means: bool = True) -> str:
    """Write the events, one to a line. With `means`, a rated item shows its average rating."""
    return lines({"id": name, **_event_record(event, means)} for name, event in events.items())


def partial_history(window: Sequence[Event]) -> str:
    """Write what follows the events of a window that is only a part of the history, or else "".

    It is no template, so that a method with prompts of its own gets it too.
    """
    if not (isinstance(window, Window) and window.totals):
        return ""
    latest = len(latest_events(window))
    said = (
        f"This is only a part of the history. It has the latest {latest} events, and any average "
        "or span of days that is given beside it covers only those."
    )
    if latest < len(window):
        said += (
            ' Those marked "earlier" are older ones, added because they are among the best and the '
            "worst that the user rated. They show what the user loves and dislikes, and not how "
            "often they choose something or how they usually rate."
        )
    return (
        f"\n\n{said} Never say that the user does not choose something, or does not give some "
        "rating, only because these lines lack it. The whole history, in totals, with its largest "
        f"categories:\n{total_lines(window.totals)}"
    )


def total_lines(totals: Sequence[CategoryTotal]) -> str:
    """Write a history's totals, one to a line. Models count and average badly."""
    return lines(
        {
            "category": clip(total.category, _CATEGORY_LENGTH) or "all",
            "events": total.events,
            "their average rating": None if total.rating is None else round(total.rating, 1),
        }
        for total in totals[: _TOTALS + 1]
    )


def brief_event_lines(events: Mapping[str, Event]) -> str:
    """Write the events with no counts and shorter reviews, for the judge, who reads many."""
    return lines({"id": name, **_brief_record(event, means=True)} for name, event in events.items())


def window_facts(window: Sequence[Event], *, means: bool = True) -> Json:
    """Summarise what the events contain, so that a prompt mentions only what it shows."""
    shown = {name for event in window for name in item_record(event.item)}
    fields = [name for name in CONTENT_FIELDS if name in shown] or ["id"]
    latest = latest_events(window)
    days = sorted({int(event.time // 86_400) for event in latest if event.time is not None})
    ratings = [event.rating for event in latest if event.rating is not None]
    span = days[-1] - days[0] + 1 if days else None
    return {
        "agent": listed(fields),
        "averages": means and "mean_rating" in shown,
        "mean": round(fmean(ratings), 1) if ratings else None,
        "reviews": any(event.review for event in window),
        "days": span,
        "drift": len(days) >= _DRIFT_DATES and (span or 0) >= _DRIFT_DAYS,
    }


def _plainly(record: Json) -> Json:
    return {_PLAIN_LABELS.get(name, name): value for name, value in record.items()}


def _event_record(event: Event, means: bool) -> Json:
    """Describe an event in full. A long review keeps its end, where the verdict usually is."""
    record: Json = {"earlier": True} if event.standout else {}
    for name, value in _brief_record(event, means).items():
        record[name] = value
        if name == "mean_rating" and event.item.popularity is not None:
            record["times_chosen"] = event.item.popularity
    if review := " ".join(event.review.split()):
        if len(review) > _REVIEW_START + _REVIEW_END:
            review = f"{review[:_REVIEW_START]} … {review[-_REVIEW_END:]}"
        record["user_review"] = review
    return _plainly(record)


def _brief_record(event: Event, means: bool) -> Json:
    record = item_record(event.item)
    record.pop("times_chosen", None)
    if not means:
        record.pop("mean_rating", None)
    if event.time is not None:
        with suppress(OverflowError, OSError, ValueError):
            record["date"] = datetime.fromtimestamp(event.time, UTC).date().isoformat()
    if event.rating is not None:
        record["user_rating"] = event.rating
    if event.review:
        record["user_review"] = clip(event.review, REVIEW_LENGTH)
    return record


def scale_words(scale: Scale) -> str:
    """Describe a rating scale for a prompt, such as "from 1 to 5 in steps of 1"."""
    steps = f" in steps of {scale.step:g}" if scale.step else ""
    words = f"from {scale.low:g} to {scale.high:g}{steps}"
    if isinstance(scale, Levels):
        words += (
            f" (nobody gave these ratings: they are {quote(scale.legend)}, so speak of that, and "
            "never of stars, rating or generosity)"
        )
    return words


def dataset_facts(catalogue: Catalogue) -> Json:
    """Return the facts about a dataset that every prompt can use, as `data`."""
    categories = category_names(catalogue.top_categories)
    return {
        "description": quote(clip(catalogue.description, TRAIT_LENGTH)),
        "fields": ", ".join(_FIELD_NAMES.get(name, name) for name in catalogue.fields),
        "scale": scale_words(catalogue.scale) if catalogue.scale else "",
        "categories": quote(categories) if categories else "",
    }


def instance_facts(instance: Instance) -> Json:
    """Describe an example instance and its true answer, for a prompt."""
    items = short_ids("x", instance.question.candidates)
    chosen = [name for name, item in items.items() if item.id in instance.positives]
    answer = f"the user chose {', '.join(chosen)}."
    if instance.ratings:
        # An example made of training events has a true rating for only some of its candidates.
        items = {name: item for name, item in items.items() if item.id in instance.ratings}
        answer = quote({name: instance.ratings[item.id] for name, item in items.items()})
    elif instance.question.output == "order":
        answer = f"an order with {', '.join(chosen)} first, which the user chose next."
    return {"candidates": item_lines(items), "answer": answer}
