"""Finds the columns that say whether a row is a choice, and how strong a one."""

import re
from collections.abc import Mapping

import numpy as np

from ....domain import Measure
from ...formats.table import SourceTable, key
from ...tables import sample
from ...values.event_kinds import NOT_CHOSEN, EventKinds, usual_rank
from .table_plan import TableMapping
from .undoing import undoing_checks

_DOING = r"(play|watch|view|listen|read|dwell|stay)(ed|ing)?"
_AMOUNTS: dict[Measure, str] = {
    "time": rf"(hours|hrs|minutes|mins|seconds|secs|ms)({_DOING}|spent|onrecord)|hours|hrs|"
    rf"{_DOING}(time|duration|hours|minutes|seconds|ms|ratio|percent|pct)\w*|time(spent|{_DOING})|"
    r"(percent|pct)(watched|played|read)",
    "count": rf"({_DOING}|stream|scrobble|click|visit|checkin|purchase|order)(count|cnt)|"
    rf"plays|listens|scrobbles|clicks|visits|checkins|purchases|times{_DOING}|freq(uency)?",
    "quantity": r"(order|item|lineitem|product)?(quantity|qty)(ordered|purchased|sold)?|"
    r"units(sold)?|menge|anzahl|cantidad",
}
# These may as well be the item's own length, weight or audience.
_PERHAPS_AMOUNTS: dict[Measure, str] = {
    "time": r"(?!.*(since|until|ago$))"
    r".*(duration|playtime|hours|hrs|minutes|mins$|seconds).*|secs",
    "count": r"n|count|cnt|weight|views|strength|.*(plays|playcount|listens|streams|scrobbles)",
    "quantity": r"amount|.*(quantity|qty).*",
}
_KIND = re.compile(
    r"(event|behaviou?r|action|interaction|activity|transaction|feedback)(type|name|kind)?|btag|"
    r"(order|read|reading|watch|watching|my|payment|financial|return|delivery|booking)?status|"
    r"(exclusive)?shelf|orderstate"
)
_OF_THE_ITEM = re.compile(r"released|ended|returningseries|.*airing|inproduction")
_LABEL = re.compile(
    r"(is|has|was|did)?(label|target|y|click(ed)?|clk|read|watch(ed)?|view(ed)?|seen|play(ed)?|"
    r"listened|purchased?|bought|buy|ordered|booked|booking|conver(ted|sion)|chosen|selected|"
    r"interact(ed|ion)|response|accepted|add(ed)?tocart)(flag|bool)?"
)
# Kinds of event only if one of their words is no choice.
_OUTCOME = re.compile(
    r"type|kind|(order|line|payment|transaction|txn|charge|purchase|checkout|fulfil+ment|"
    r"shipping|refund)?(status|state|result|outcome)"
)
# Netflix also notes the autoplays that the viewer then acted on, which are choices.
AUTOPLAY = r"(?i)(^|;)\s*auto[-_ ]?play(ed)?(: user action: none|\s*$)"
_AUTOPLAYED = re.compile(r"(is|was)autoplay(ed)?|autoplayed")
_PLAYBACK = re.compile(r"(play|playback|session|view)?start(ed)?(time|at)|bookmark")
_MONEY = re.compile(r"(unit|line|order|net)?(price|total|revenue|sales|spend|paid)(usd|eur)?")
_INVOICE = re.compile(r"invoice(no|number|id)?")
_MOST_KINDS = 20


def measure_of(column: str, *, surely: bool = False) -> Measure | None:
    """Tell from a column's name what amount it holds. `surely` leaves out the doubtful names."""
    name = re.sub(r"^(total|num(berof)?|n(?=play|click|view|listen))", "", key(column))
    tables = (_AMOUNTS,) if surely else (_AMOUNTS, _PERHAPS_AMOUNTS)
    return next((m for t in tables for m, names in t.items() if re.fullmatch(names, name)), None)


def holds_kinds(table: SourceTable, column: str) -> bool:
    """Whether a column has only a few words, most of which are known kinds of event."""
    words = sample.distinct(table, column)
    known = sum(usual_rank(word) is not None for word in words[:_MOST_KINDS])
    return known >= max(2, 0.6 * len(words))


def is_heavy_tailed(table: SourceTable, column: str) -> bool:
    """Whether a column's numbers are mostly small with a few far larger, as amounts are."""
    values = sample.numbers(table, column)
    values = values[values > 0]
    return len(np.unique(values[values > 10])) >= 4 and values.max() > 8 * np.median(values)


def amounts(mapping: TableMapping) -> list[str]:
    """The columns without a role that hold amounts, the likeliest first."""
    table = mapping.table
    named = [name for name in mapping.free if measure_of(name) and _is_amount(mapping, name)]
    return sorted(
        named, key=lambda n: (len(sample.distinct(table, n)) < 2, not measure_of(n, surely=True))
    )


def add_signals(mapping: TableMapping, told: Mapping[str, str]) -> None:
    """Give a table of events its roles `kind`, `label` and `amount`, and its other `checks`."""
    table = mapping.table
    columns = mapping.columns
    kinds = _kind_columns(mapping) if "kind" not in told else []
    if kinds and "kind" not in columns:
        columns["kind"] = (kinds.pop(0),)
    mapping.checks |= dict.fromkeys(kinds, "kind")
    # Beside views and purchases, a flag such as `purchased` only repeats the kind.
    graded = len(event_kinds(mapping).ranks) > 1
    if "label" not in {*told, *columns} and not graded and (labels := _labels(mapping)):
        columns["label"] = labels
    mapping.checks |= dict(undoing_checks(mapping))
    for name in mapping.free:
        if _AUTOPLAYED.fullmatch(key(name)) and sample.is_flag(table, name):
            mapping.checks[name] = "undone"
        elif sample.share(table, name, AUTOPLAY):
            mapping.checks[name] = "autoplay"
        elif _INVOICE.fullmatch(key(name)) and sample.share(table, name, r"^\d+$") >= 0.5:
            mapping.checks[name] = "invoice"
        elif key(name) == "supplementalvideotype":
            mapping.checks[name] = "trailer"
    for name in (*columns.get("price", ()), *mapping.free):
        if _MONEY.fullmatch(key(name)) and 0 < sample.share(table, name, r"^\W?[-−(]\W?\d") < 0.5:
            mapping.checks[name] = "money"
    if "amount" not in told:
        _add_amount(mapping, told)
    elif "amount" in columns and "rating" not in told:
        columns.pop("rating", None)


def coded_kinds(mapping: TableMapping) -> list[str]:
    """Columns that are named as kinds of event, but hold numbers."""
    named = (name for name in mapping.free if _KIND.fullmatch(key(name)))
    return [
        name
        for name in named
        if 1 < len(sample.distinct(mapping.table, name)) <= _MOST_KINDS
        and sample.is_numeric(mapping.table, name)
    ]


def event_kinds(mapping: TableMapping) -> EventKinds:
    """Rank the kinds of event that a table holds."""
    names = mapping.columns.get("kind")
    return EventKinds(sample.distinct(mapping.table, names[0]) if names else ())


def _add_amount(mapping: TableMapping, told: Mapping[str, str]) -> None:
    """A rating comes first. A quantity beside views and carts is only that of the purchases."""
    table = mapping.table
    columns = mapping.columns
    found = amounts(mapping)
    kinds = event_kinds(mapping)
    rated = "rating" in columns and len(sample.distinct(table, columns["rating"][0])) > 1
    if kinds.owned_or_played and not found:
        found = [n for n in mapping.free if key(n) == "value" and sample.is_numeric(table, n)]
    if not found and len(mapping.free) == 1 and not {"rating", "kind", "label"} & set(columns):
        found = [n for n in mapping.free if _is_unnamed_amount(mapping, n)]
    if found and not rated and "rating" not in told and "amount" not in columns:
        varied = len(sample.distinct(table, found[0])) > 1
        telling = varied and (kinds.owned_or_played or measure_of(found[0]) != "quantity")
        if telling or (len(kinds.ranks) < 2 and (varied or "rating" not in columns)):
            columns["amount"] = (found.pop(0),)
            columns.pop("rating", None)
    mapping.checks |= {name: "quantity" for name in found if measure_of(name) == "quantity"}


def _is_amount(mapping: TableMapping, name: str) -> bool:
    table = mapping.table
    if sample.share(table, name, r"^[-+−(]?\d[\d.,: ]*(\)|-| ?\pL{1,7})?$") <= 0.8:
        return False
    if measure_of(name, surely=True):
        return True
    repeated, varying = sample.variation(table, mapping.columns["item"][0], name)
    # Where no item recurs, a duration beside the time of starting is how long it was played.
    played = measure_of(name) == "time" and any(_PLAYBACK.fullmatch(key(n)) for n in table.columns)
    return varying > 0 or (not repeated and (played or len(table.columns) <= 3))


def _is_unnamed_amount(mapping: TableMapping, name: str) -> bool:
    table = mapping.table
    if (
        re.search(r"(id|no|number|key|code|index)$|^\d+$", key(name))
        or "user" not in mapping.columns
    ):
        return False
    owners = (mapping.columns[role][0] for role in ("user", "item"))
    numeric = sample.is_numeric(table, name) and is_heavy_tailed(table, name)
    return numeric and all(sample.variation(table, owner, name)[1] for owner in owners)


def _kind_columns(mapping: TableMapping) -> list[str]:
    table = mapping.table
    words = {name: sample.distinct(table, name) for name in mapping.free}
    words = {
        name: seen
        for name, seen in words.items()
        if 0 < len(seen) <= _MOST_KINDS and not any(_OF_THE_ITEM.fullmatch(key(w)) for w in seen)
    }
    named = [n for n in words if _KIND.fullmatch(key(n)) and not sample.is_numeric(table, n)]
    found = named + [
        name
        for name, seen in words.items()
        if name not in named
        and (
            (holds_kinds(table, name) and not named)
            or (_OUTCOME.fullmatch(key(name)) and _has_undoing(seen))
        )
    ]
    return sorted(found, key=lambda name: -len(EventKinds(words[name]).ranks))


def _has_undoing(words: list[str]) -> bool:
    return any(usual_rank(word) == NOT_CHOSEN and key(word) != "show" for word in words)


def _labels(mapping: TableMapping) -> tuple[str, ...]:
    """Flags of which a choice has at least one. Not so if the rows without any were rated."""
    table = mapping.table
    flags = [n for n in mapping.free if _LABEL.fullmatch(key(n)) and sample.is_flag(table, n)]
    if flags and "rating" in mapping.columns:
        unset = np.all([sample.numbers(table, name) <= 0 for name in flags], axis=0)
        ratings = sample.numbers(table, mapping.columns["rating"][0])
        if np.sum(ratings[unset] > 0) > unset.sum() / 2 and len(np.unique(ratings)) > 2:
            return ()
    return tuple(flags)
