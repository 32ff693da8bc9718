"""Turns staged rows into a stored dataset: the split, the statistics and the fingerprint."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...domain import CONTENT_FIELDS, Fixable, Levels, Measure, Remedy, Scale
from ..dataset import training_mask
from ..report import ImportReport
from ..storage import layout
from ..storage.fingerprint import Fingerprint
from ..storage.review_texts import copy_used
from ..values.levels import to_levels
from ..values.scales import guess_scale, scale_warning, scale_words, unrated_codes
from ..values.times import EARLIEST_DATE
from .catalogue import training_statistics, write_items
from .histories import Arrangement, Histories, Selection, arrange
from .id_warnings import id_warnings
from .splitting import training_counts
from .staging import Staging

# Rewriting the reviews is the dearest step, so it waits until this share of them is unused.
_UNUSED_REVIEWS = 0.05
# Fewer training ratings than this may all be the same by chance.
_TELLING_RATINGS = 20
_FIELD_WORDS = {
    "title": "a title",
    "categories": "categories",
    "year": "a year",
    "brand": "a brand or maker",
    "price": "a price",
    "description": "a description",
}


def build(
    staging: Staging,
    report: ImportReport,
    *,
    selection: Selection,
    scale: Scale | None,
    description: str,
    source: str,
    opening: str = "",
    arrangement: Arrangement | None = None,
    measure: tuple[Measure, str] | None = None,
) -> None:
    """Write the dataset into the staging's folder. Without `scale`, the ratings suggest one.

    Without `description`, one is made up of `opening` and what the data is like. With a
    `measure` and its unit, the staged ratings are amounts or kinds of event, to be made levels.
    """
    staging.finish()
    arrangement = arrangement or Arrangement()
    split = arrangement.split
    histories = arrange(staging, selection, arrangement, report)
    events = histories.events
    if histories.has_times and np.nanmax(np.abs(events["time"])) < EARLIEST_DATE:
        report.remark("The times are too small to be dates, so they only give the order of events.")
        events["time"][:] = np.nan
        histories.has_times = False

    report.advice += id_warnings(histories)

    counts = np.bincount(events["user"])
    train_counts = training_counts(events, split)
    train = training_mask(counts, train_counts)
    levels = to_levels(events["rating"], train, *measure) if measure else None
    scale = levels or _settle_scale(histories, train, scale, report)
    if levels:
        report.remark(
            f"There are no ratings, so the feedback is {levels.legend}. The rating task predicts "
            "these levels."
        )
    ratings = events["rating"][train]
    statistics = training_statistics(histories.items, events["item"][train], ratings)
    ratings = ratings[~np.isnan(ratings)]
    mean_rating = round(float(ratings.mean()), 6) if len(ratings) else None
    del ratings, train

    fingerprint = Fingerprint()
    fingerprint.add("users", histories.users)
    if split.rule != "user":
        fingerprint.add("training events", train_counts)
    for name in ("user", "item", "rating", "time", "review_hash"):
        fingerprint.add(f"event {name}", events[name])
    _write_events(staging, events)
    events.clear()
    contents = write_items(staging, statistics, fingerprint, report)
    for role in set(CONTENT_FIELDS) - set(contents.fields):
        report.columns.pop(role, None)
    if not contents.fields:
        report.remark(
            "Items are known by id alone, so profiles can say little about taste. Add a table of "
            "items with titles or categories."
        )
    limits, meaning = (astuple(scale)[:3], astuple(scale)[3:]) if scale else (None, ())
    facts = {
        "fingerprint": fingerprint.finish(limits and [float(n) for n in limits], *meaning),
        "description": description or _describe(opening, contents.fields, scale, len(counts)),
        "fields": [*contents.fields, *(["rating"] if scale else []), "popularity"],
        "scale": limits,
        **({"levels": meaning} if levels else {}),
        "mean_rating": mean_rating,
        "top_categories": contents.top_categories,
        "has_times": histories.has_times,
        "split": astuple(split),
        "source": source,
        "report": report.to_json(),
        "partial": False,
    }
    users = pa.table({"id": histories.users, "events": counts, "train": train_counts})
    layout.write_users(staging.folder, users, facts)


def _settle_scale(
    histories: Histories, train: np.ndarray, given: Scale | None, report: ImportReport
) -> Scale | None:
    ratings = histories.events["rating"]
    if given and (outside := (ratings < given.low) | (ratings > given.high)).any():
        first = int(outside.argmax())
        # One or two codes, such as 0 for "not rated", may well be most of a log.
        if outside.mean() > 0.5 and len(_distinct(ratings[outside])) > 2:
            raise Fixable(
                f"Most ratings, such as {ratings[first]:g}, lie outside the scale of "
                f"{scale_words(given)}.",
                Remedy("scale", when="If the ratings are on another"),
            )
        reason = f"a rating outside {given.low:g} to {given.high:g}; kept as unrated"
        example = f"{histories.example(first)}: {ratings[first]:g}"
        report.count("repaired", "events", reason, int(outside.sum()), example)
        ratings[outside] = np.nan
    trained = _distinct(ratings[train])
    if not given:
        trained = _clear_codes(histories, train, trained, report)
    if not len(trained):
        ratings[:] = np.nan
        report.remark("The log has no ratings to learn from, so the rating task is unavailable.")
        return None
    if given:
        return given
    # Logs without ratings often put a 1 in every row, so that needs no more evidence.
    if len(trained) == 1 and (trained[0] == 1 or train.sum() >= _TELLING_RATINGS):
        ratings[:] = np.nan
        report.remark(
            f"Every training rating is {trained[0]:g}, so the log is taken to have none and the "
            "rating task is unavailable.",
            Remedy("scale", when="To keep them"),
        )
        return None
    # The scale is in every profile's words, so held-out ratings have no say in it.
    scale = guess_scale(trained)
    if scale and (outside := (ratings < scale.low) | (ratings > scale.high)).any():
        report.remark(
            f"Training ratings give a scale of {scale_words(scale)}. Held-out ratings outside it "
            f"({int(outside.sum()):,}, such as {ratings[outside.argmax()]:g}) are kept, but no "
            "agent can match them.",
            Remedy("scale", when="To widen the scale, or to leave them unrated"),
        )
    if scale and (warning := scale_warning(scale, ratings)):
        report.advice.append(warning)
    return scale


def _clear_codes(
    histories: Histories, train: np.ndarray, trained: np.ndarray, report: ImportReport
) -> np.ndarray:
    """Leave unrated the events whose rating is a code for that. Gives the rest of `trained`."""
    ratings = histories.events["rating"]
    codes = unrated_codes(ratings[train], trained)
    for code in codes:
        coded = ratings == code
        reason = f"a rating of {code:g}, taken to mean unrated unless a scale is given"
        report.count(
            "repaired", "events", reason, int(coded.sum()), histories.example(int(coded.argmax()))
        )
        ratings[coded] = np.nan
    return trained[~np.isin(trained, codes)]


def _distinct(ratings: np.ndarray) -> np.ndarray:
    values = np.sort(pa.array(ratings).unique().to_numpy())
    return values[~np.isnan(values)]


def _write_events(staging: Staging, events: dict[str, np.ndarray]) -> None:
    staged: Path = staging.scratch / "reviews"
    target = staging.folder / layout.REVIEWS
    if np.count_nonzero(events["review"] >= 0) < (1 - _UNUSED_REVIEWS) * staging.reviews.rows:
        events["review"] = copy_used(staged, target, events["review"])
    else:
        staged.replace(target)
    table = pa.table(
        [events[name] for name in layout.EVENT_SCHEMA.names], layout.EVENT_SCHEMA.names
    )
    pq.write_table(table, staging.folder / layout.EVENTS, use_dictionary=["rating"])


def _describe(opening: str, fields: tuple[str, ...], scale: Scale | None, users: int) -> str:
    """A first description. It feeds consolidation, so it holds nothing about held-out events."""
    words = [_FIELD_WORDS[name] for name in fields] or ["only an id"]
    listed = " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
    who = "Users"
    whose = "A log of users and the items they chose."
    if users == 1:
        who = "They"
        whose = "One person's own history."
    feedback = f"{who} rate them from {scale_words(scale)}" if scale else "There are no ratings"
    if isinstance(scale, Levels):
        feedback = f"Nobody rated them: what is shown as a rating is one of the {scale.legend}"
    opening = opening or whose
    return f"{opening} Items have {listed}. {feedback}."
