"""Columns of unknown names whose values would fit a role, the likeliest first."""

import re

import numpy as np

from ...formats.table import SourceTable, key
from ...tables import sample
from ...tables.names import USUAL
from ...values.times import DATE_ORDERS, Times
from .signals import measure_of
from .table_plan import TableMapping
from .undoing import undoing_act

_VERDICT = re.compile(
    r"(my|your|user|review)?(overall(rating|score|stars)?|(rating|score)overall|enjoyment|"
    r"satisfaction|note|nota|sterne|wertung|[ée]toiles|valoraci[óo]n|puntuaci[óo]n|"
    r"calificaci[óo]n|avalia[çc][ãa]o|voto|ocena|betyg|оценка|評価|評点|评分|評分|평점|별점)"
)
_PERHAPS_VERDICT = re.compile("rating|score|stars|overall")
_ID = re.compile(r"(id|no|number|key|code|sku|ref)$|^id")
# Small numbers, or a few words, that describe the occasion.
_CIRCUMSTANCE = re.compile(
    r"(pos|position|rank|slot|index|order|seq|sequence|step|page|hour|day|week|month|quarter|"
    r"season|episode|count|size|type|status|device|platform|channel|source|version)$|^num"
)
_OF_AN_OCCASION = re.compile(r"order|session|invoice|transaction|basket|event|request|impression")
_OF_THE_CROWD = re.compile(r"avg|average|mean|predict|helpful|votes")
_OTHER_DAY = re.compile(
    r"^due|due(date|at|on)?$|expir|deadline|until|releas|publi|birth|signup|regist|joined|export"
)
_LATER_DAY = re.compile(r"ship|deliver|updat|modif")
_EPOCH = r"^1\d{9}(\d{3})?(\.\d+)?$"
_PARSED = 200  # cells of a column of dates


def possible_ratings(mapping: TableMapping) -> list[str]:
    """Columns of small numbers that belong to the event, and not to its user or its item."""
    names = [
        name
        for name in mapping.free
        if _is_on_a_scale(mapping.table, name)
        and not any(words.search(key(name)) for words in (_ID, _CIRCUMSTANCE, _OF_THE_CROWD))
        and not measure_of(name)
        and not _is_fixed(mapping, name)
    ]
    return sorted(names, key=lambda n: (not names_a_rating(n), not _PERHAPS_VERDICT.search(key(n))))


def names_a_rating(column: str) -> bool:
    """Whether the name settles it, for a column whose values could be ratings."""
    return bool(_VERDICT.fullmatch(key(column)))


def possible_times(mapping: TableMapping) -> list[str]:
    """Columns of dates. Of two, the earlier is the choice's: a loan's, and not its due date."""
    table = mapping.table
    usual = {}
    for name in mapping.free:
        counted = not _ID.search(key(name)) and sample.share(table, name, _EPOCH) > 0.9
        dated = counted or sample.share(table, name, sample.DATE) > 0.9
        if dated and not undoing_act(name) and key(name) not in USUAL["year"]:
            usual[name] = _median_time(table, name)
    return sorted(
        (name for name in usual if not np.isnan(usual[name])),
        key=lambda n: (is_another_day(mapping, n), bool(_LATER_DAY.search(key(n))), usual[n]),
    )


def is_another_day(mapping: TableMapping, name: str) -> bool:
    """Whether a column of dates is a deadline, or belongs to the user or to the item."""
    return names_another_day(name) or _is_fixed(mapping, name)


def names_another_day(column: str) -> bool:
    """Whether a column's name is that of a date other than the event's, such as a deadline."""
    return bool(_OTHER_DAY.search(key(column)))


def possible_ids(mapping: TableMapping) -> list[str]:
    """Columns that could name what was chosen or, if that too is unknown, who chose it."""
    table = mapping.table
    times = possible_times(mapping)
    names = [
        name
        for name in mapping.free
        if len(sample.distinct(table, name)) > 2
        and len(sample.filled(table, name)) > len(sample.cells(table, name)) / 2
        and (_ID.search(key(name)) or not _is_on_a_scale(table, name))
        and sample.share(table, name, rf"{sample.DATE}|^-?\d+[.,]\d*[1-9]|^\d+:\d\d") < 0.5
        and not (name in times or measure_of(name) or _is_fixed(mapping, name))
        and not (_CIRCUMSTANCE.search(key(name)) or _OF_AN_OCCASION.match(key(name)))
        and (sample.repeats(table, name) or _reads_as_id(table, name))
    ]
    return sorted(names, key=lambda n: (not is_like_items(mapping, n), not _reads_as_id(table, n)))


def is_like_items(mapping: TableMapping, name: str) -> bool:
    """Whether a column has many ids or names, most of which several users share."""
    table = mapping.table
    users = mapping.columns.get("user")
    count = len(sample.distinct(table, name))
    shared = sample.variation(table, name, users[0])[1] if users else 0
    return _reads_as_id(table, name) and count >= 10 and shared >= min(count / 4, 50)


def _reads_as_id(table: SourceTable, name: str) -> bool:
    return bool(_ID.search(key(name))) or sample.is_wordy(table, name)


def _is_on_a_scale(table: SourceTable, name: str) -> bool:
    """Three or more whole or half points, from 0 to 10."""
    points = r"^(\d|10)([.,][05]0?)?( ?/ ?(5|10)| stars?)?$|^[★⭐]+½?☆*$"
    return sample.share(table, name, points) > 0.95 and len(sample.distinct(table, name)) >= 3


def _is_fixed(mapping: TableMapping, name: str) -> bool:
    """Whether each user, or each item, always has the same value."""
    owners = (mapping.columns[role][0] for role in ("user", "item") if role in mapping.columns)
    counts = (sample.variation(mapping.table, owner, name) for owner in owners)
    return any(repeated >= 5 and not varying for repeated, varying in counts)


def _median_time(table: SourceTable, name: str) -> float:
    """NaN if the cells only look like dates, as telephone numbers do."""
    cells = sample.filled(table, name)[:_PARSED]
    readings = (Times(name, cells, order, lambda: iter(())).read(cells) for order in DATE_ORDERS)
    times = min(readings, key=lambda read: int(np.isnan(read).sum()))
    return float(np.nanmedian(times)) if np.isnan(times).mean() < 0.5 else np.nan
