"""Columns of unknown names whose values would fit a role, the likeliest first."""

import re

import numpy as np

from ...formats.table import SourceTable, key
from ...tables import facts, sample
from ...tables.names import ID_ENDING, OCCASION, USUAL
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
_ID = re.compile(rf"{ID_ENDING.pattern}|^id")
# Small numbers, or a few words, that describe the occasion.
_CIRCUMSTANCE = re.compile(
    r"(pos|position|rank|slot|index|order|seq|sequence|step|page|hour|day|week|month|quarter|"
    r"season|episode|count|size|type|status|device|platform|channel|source|version)$|^num"
)
_OF_THE_CROWD = re.compile(r"avg|average|mean|predict|helpful|votes")
_OTHER_DAY = re.compile(
    r"^due|due(date|at|on)?$|expir|deadline|until|releas|publi|birth|signup|regist|joined|export"
)
_LATER_DAY = re.compile(r"ship|deliver|updat|modif")
_MOMENT = re.compile(r"time|date|stamp|utc")
_COUNT_OF_ORDERS = re.compile(r"(order|visit|basket|session|purchase)(number|num|no|seq\w*|index)")
_TELLING_ROWS = 10
_EPOCH = r"^1\d{9}(\d{3})?(\.\d+)?$"
_MEASURED = rf"{sample.DATE}|^-?\d+[.,]\d*[1-9]|^\d+:\d\d"
_PARSED = 200  # cells of a column of dates


def possible_ratings(mapping: TableMapping) -> list[str]:
    """Columns of small numbers that belong to the event, and not to its user or its item."""
    names = [
        name
        for name in mapping.free
        if _is_on_a_scale(mapping.table, name)
        and not any(words.search(key(name)) for words in (_ID, _CIRCUMSTANCE, _OF_THE_CROWD))
        and not (measure_of(name) or OCCASION.match(key(name)))
        and not facts.is_fixed(mapping.table, name, mapping.columns)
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


def sure_time(mapping: TableMapping) -> str:
    """Find the column that must hold the events' times, though its name is not a usual one."""
    table = mapping.table
    dates = [name for name in possible_times(mapping) if not is_another_day(mapping, name)]
    if dates and len(sample.distinct(table, dates[0])) > 1:
        alone = len(dates) == 1 and len(sample.filled(table, dates[0])) >= _TELLING_ROWS
        complete = len(sample.filled(table, dates[0])) > len(sample.cells(table, dates[0])) / 2
        return dates[0] if complete and (alone or _MOMENT.search(key(dates[0]))) else ""
    for name in mapping.free if "user" in mapping.columns else ():
        if _COUNT_OF_ORDERS.fullmatch(key(name)) and sample.is_numeric(table, name):
            # Each user has a first order, whereas an order's id belongs to one user.
            repeated, varying = sample.variation(table, name, mapping.columns["user"][0])
            if varying > repeated / 2:
                return name
    return ""


def is_another_day(mapping: TableMapping, name: str) -> bool:
    """Whether a column of dates is a deadline, or belongs to the user or to the item."""
    return names_another_day(name) or facts.is_fixed(mapping.table, name, mapping.columns)


def names_another_day(column: str) -> bool:
    """Whether a column's name is that of a date other than the event's, such as a deadline."""
    return bool(_OTHER_DAY.search(key(column)))


def possible_ids(mapping: TableMapping) -> list[str]:
    """Columns that could name who chose or what was chosen, those most like items first."""
    table = mapping.table
    times = possible_times(mapping)
    names = []
    for name in mapping.free:
        mostly_filled = len(sample.filled(table, name)) > len(sample.cells(table, name)) / 2
        measured = name in times or measure_of(name) or sample.share(table, name, _MEASURED) > 0.5
        circumstance = _CIRCUMSTANCE.search(key(name)) or OCCASION.match(key(name))
        small = (_is_on_a_scale(table, name) or sample.is_flag(table, name)) and not _ID.search(
            key(name)
        )
        numbering = sample.is_numeric(table, name) and sample.counts_rows(table, name)
        if mostly_filled and not (measured or circumstance or small or numbering):
            names.append(name)
    names = [name for name in names if not facts.is_fixed(table, name, mapping.columns)]
    return sorted(
        names, key=lambda name: (not _is_like_items(mapping, name), not _reads_as_id(table, name))
    )


def _is_like_items(mapping: TableMapping, name: str) -> bool:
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


def _median_time(table: SourceTable, name: str) -> float:
    """NaN if the cells only look like dates, as telephone numbers do."""
    cells = sample.filled(table, name)[:_PARSED]
    readings = (Times(name, cells, order, lambda: iter(())).read(cells) for order in DATE_ORDERS)
    times = min(readings, key=lambda read: int(np.isnan(read).sum()))
    return float(np.nanmedian(times)) if np.isnan(times).mean() < 0.5 else np.nan
