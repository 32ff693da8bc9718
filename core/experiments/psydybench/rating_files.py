"""Scoring ratings that were made elsewhere: reading their tables, and reporting bad input."""

import re
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ...datasets import read_table
from ...domain import Json, TraitscopeError, choose
from .frames import RaterTable
from .norms import TRAITS, all_states, indicator_names
from .results import FILE_ENGINE, DynamicsSummary
from .scoring.scorecard import SCORINGS
from .summary import from_scorecards, scorecard

Source: TypeAlias = pd.DataFrame | str | Path | bytes

_MOST_PERSONAS = 20_000
_MISSING = ("", "na", "n/a", "nan", "null", "none", "-", "–", ".")
_SYNONYMS = {
    "persona": "persona_id",
    "person_id": "persona_id",
    "psychological_safety": "psych_safety",
    "day_number": "day",
}


def score_ratings(
    ratings: Source,
    population: Source | None = None,
    indicators: Source | None = None,
    *,
    scoring: str = "corrected",
    name: str = "",
) -> Json:
    """Score a table of `persona_id`, `day` and one column for each state.

    Each table is a path, a file's bytes or a DataFrame. `population` holds the personas' traits,
    and `indicators` their days. A score that lacks its inputs is None, and `unavailable` says why.
    """
    return summarise_file(ratings, population, indicators, scoring=scoring, name=name).to_json()


def summarise_file(
    ratings: Source,
    population: Source | None,
    indicators: Source | None,
    *,
    scoring: str,
    name: str = "",
) -> DynamicsSummary:
    """Do what `score_ratings` does, and return the summary as a typed model."""
    choose("scoring", scoring, SCORINGS)
    name = name or (Path(ratings).stem if isinstance(ratings, str | Path) else "uploaded")
    notes: list[str] = []
    rated = check_ratings(ratings, notes)
    people = days = None
    if population is not None:
        people = _population(population, notes)
        _require_match(rated, people, ["persona_id"], "population", notes)
    if indicators is not None:
        days = _indicators(indicators, notes)
        _require_match(rated, days, ["persona_id", "day"], "indicators", notes)
    card = scorecard(RaterTable(name, FILE_ENGINE, rated), people, days, scoring)
    return from_scorecards([card.model_copy(update={"notes": [*notes, *card.notes]})])


def check_ratings(source: Source, notes: list[str]) -> pd.DataFrame:
    """Read and validate a table of ratings, giving one row for each persona, day and repeat.

    Anything that was dropped or ignored is appended to `notes`.
    """
    text = _read(source, "ratings", ["persona_id", "day"])
    rated = [state for state in all_states().values() if state.name in text]
    if not rated:
        raise TraitscopeError(
            f"The ratings have no column for any state: {', '.join(all_states())}."
        )
    known = {"persona_id", "day", "repeat", *all_states()}
    if ignored := [name for name in text if name not in known]:
        notes.append(f"These columns are no states, and were ignored: {', '.join(ignored[:12])}.")
    frame = _keys(text, "ratings", ["day", "repeat"] if "repeat" in text else ["day"])
    keys = list(frame.columns)
    for state in rated:
        frame[state.name] = _numbers(text, state.name, "ratings", (state.low, state.high))
    values = frame[[state.name for state in rated]]
    if values.isna().all(axis=None):
        raise TraitscopeError("The ratings hold no number.")
    if empty := int(values.isna().sum().sum()):
        notes.append(f"{empty:,} of {values.size:,} ratings are empty and were left out.")
    if frame["persona_id"].nunique() > _MOST_PERSONAS:
        raise TraitscopeError(
            f"The ratings have more than {_MOST_PERSONAS:,} personas: score a sample."
        )
    remedy = "Keep one, or number deliberate repeats in a column called repeat."
    return _deduplicated(frame, keys, "ratings", notes, remedy)


def _population(source: Source, notes: list[str]) -> pd.DataFrame:
    text = _read(source, "population", ["persona_id"])
    frame = _keys(text, "population", [])
    for trait in (*TRAITS, "neuroticism"):
        if trait in text:
            frame[trait] = _numbers(text, trait, "population")
    if "nation" in text:
        frame["nation"] = text["nation"]
    if len(frame.columns) == 1:
        raise TraitscopeError(f"The population has no column for a trait: {', '.join(TRAITS)}.")
    return _deduplicated(frame, ["persona_id"], "population", notes)


def _indicators(source: Source, notes: list[str]) -> pd.DataFrame:
    text = _read(source, "indicators", ["persona_id", "day"])
    columns = {n: _numbers(text, n, "indicators") for n in indicator_names() if n in text}
    if "day_type" in text:
        columns["day_type"] = text["day_type"].str.lower().replace("", None)
    if not columns:
        raise TraitscopeError(
            f"The indicators have no column for an indicator, such as {indicator_names()[0]}."
        )
    frame = pd.concat([_keys(text, "indicators", ["day"]), pd.DataFrame(columns)], axis=1)
    return _deduplicated(frame, ["persona_id", "day"], "indicators", notes)


def _read(source: Source, what: str, needed: list[str]) -> pd.DataFrame:
    """Read a table as text with standard column names. `what` is its name in error messages."""
    if isinstance(source, pd.DataFrame):
        text = source.astype("str").fillna("").reset_index(drop=True)
        text.columns = [re.sub(r"\W+", "_", str(name).strip().lower()) for name in text.columns]
    else:
        text = read_table(source, f"The {what} file", needed)
    text = text.rename(columns={a: b for a, b in _SYNONYMS.items() if b not in text})
    for column in needed:
        if column not in text:
            found = ", ".join(list(text.columns)[:12])
            raise TraitscopeError(f"The {what} table has no column {column}. Its columns: {found}.")
    if text.columns.has_duplicates:
        twice = text.columns[text.columns.duplicated()][0]
        raise TraitscopeError(f"The {what} table has two columns called {twice}.")
    if text.empty:
        raise TraitscopeError(f"The {what} table has no rows.")
    return text.apply(lambda column: column.str.strip())


def _keys(text: pd.DataFrame, what: str, integers: list[str]) -> pd.DataFrame:
    """Extract the key columns: `persona_id`, and the `integers`, which must be whole numbers."""
    _reject_rows(text, text["persona_id"] == "", "persona_id", what, "every row needs one")
    frame = text[["persona_id"]].copy()
    for column in integers:
        numbers = _numbers(text, column, what)
        wrong = ~((numbers % 1 == 0) & (numbers.abs() < 1e9))
        _reject_rows(text, wrong, column, what, "it must be a whole number, such as 1")
        frame[column] = numbers.astype(int)
    return frame


def _numbers(
    text: pd.DataFrame, column: str, what: str, scale: tuple[float, float] | None = None
) -> pd.Series:
    """Parse a column as numbers, which must lie on the `scale` if one is given."""
    cells = text[column].str.lower()
    if not scale:
        cells = cells.replace({"true": "1", "false": "0"})
    missing = cells.isin(_MISSING)
    # No value here runs into thousands, so a comma can only be a decimal mark.
    digits = cells.str.replace(",", ".").str.replace("−", "-")
    numbers = pd.to_numeric(digits.where(~missing), errors="coerce").astype(float)
    _reject_rows(text, ~missing & ~np.isfinite(numbers), column, what, "it must be a number")
    if scale:
        rule = f"its scale is {scale[0]:g} to {scale[1]:g}. Correct or empty such cells"
        _reject_rows(text, (numbers < scale[0]) | (numbers > scale[1]), column, what, rule)
    return numbers


def _reject_rows(text: pd.DataFrame, wrong: pd.Series, column: str, what: str, rule: str) -> None:
    """Raise an error that names the first `wrong` row and the `rule` it breaks, if there is one."""
    if wrong.any():
        at = int(wrong.to_numpy().argmax())
        count = int(wrong.sum())
        row = text.iloc[at]
        whose = f" (persona {row['persona_id'][:40]})" if row["persona_id"] else ""
        value = f"'{row[column][:40]}'" if row[column] else "empty"
        more = f" {count:,} rows have this fault." if count > 1 else ""
        raise TraitscopeError(
            f"In data row {at + 1:,} of the {what}{whose}, {column} is {value}, but {rule}.{more}"
        )


def _deduplicated(
    frame: pd.DataFrame, keys: list[str], what: str, notes: list[str], remedy: str = "Keep one."
) -> pd.DataFrame:
    """Drop exact copies of rows, and raise an error if different rows share their `keys`."""
    distinct = frame.drop_duplicates()
    if copies := len(frame) - len(distinct):
        notes.append(f"Exact copies of rows were dropped from the {what}: {copies:,}.")
    clashing = distinct[distinct.duplicated(keys)]
    if len(clashing):
        where = ", ".join(f"{key.removesuffix('_id')} {clashing[key].iloc[0]}" for key in keys)
        raise TraitscopeError(f"The {what} table has different rows for {where}. {remedy}")
    return distinct


def _require_match(
    ratings: pd.DataFrame, other: pd.DataFrame, keys: list[str], what: str, notes: list[str]
) -> None:
    """Check that the `other` table covers the ratings: an error if not at all, a note if partly."""
    wanted = ratings[keys].drop_duplicates()
    found = len(wanted.merge(other[keys]))
    unit = "days" if "day" in keys else "personas"
    if not found:
        raise TraitscopeError(
            f"None of the rated {unit} is in the {what} table. The ratings have ids such as "
            f"{wanted['persona_id'].iloc[0]}, and that table has {other['persona_id'].iloc[0]}."
        )
    if found < len(wanted):
        notes.append(
            f"The {what} table lacks {len(wanted) - found:,} of the {len(wanted):,} rated {unit}. "
            "Scores that need it leave them out."
        )
