"""MovieLens 100K, 1M, 10M and the latest releases. The files of users are never opened."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ...formats.decoding import detected
from ...formats.delimited import Delimited
from ...formats.files import SourceFile
from ...formats.opening import read_text
from ...formats.table import Batch, Hints, SourceTable, key
from ...report import Tally
from .film_titles import natural_title

_RATINGS = ("userId", "movieId", "rating", "timestamp")
_MOVIES = ("movieId", "title", "genres")
_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy "
    "Film-Noir Horror Musical Mystery Romance Sci-Fi Thriller War Western"
)
DESCRIPTION = "Film ratings from MovieLens. The categories are genres."


class _FlaggedFilms(SourceTable):
    """`u.item`, with its 19 genre flags folded into one column."""

    def __init__(self, file: SourceFile, hints: Hints, genres: list[str]) -> None:
        self._genres = genres
        names = ["movieId", "title", "released", "video", "url", *genres]
        self._rows = Delimited(file, replace(hints, separator="|"), names)
        super().__init__(file.name, _MOVIES, file)

    def batches(self, wanted: Sequence[str], tally: Tally) -> Iterator[Batch]:
        for batch in self._rows.batches(["movieId", "title", *self._genres], tally):
            flags = np.array([batch[genre].to_pylist() for genre in self._genres]).T == "1"
            names = np.array(self._genres)
            batch["genres"] = pa.array(["|".join(names[row]) for row in flags], pa.string())
            yield {name: batch[name] for name in wanted}


def movielens_tables(files: list[SourceFile], hints: Hints) -> list[SourceTable] | None:
    """The tables of a release, if these files are one."""
    named = {file.plain_name: file for file in files}
    if len(named) < len(files) and sum(f.plain_name.startswith("ratings.") for f in files) > 1:
        return None
    tables: list[SourceTable]
    if "u.data" in named:
        tables = [Delimited(named["u.data"], replace(hints, separator="\t"), _RATINGS)]
        if "u.item" in named:
            latin = replace(hints, encoding=hints.encoding or _encoding(named["u.item"]))
            tables.append(_FlaggedFilms(named["u.item"], latin, _genres(named.get("u.genre"))))
        return tables
    if "ratings.dat" in named and named["ratings.dat"].start().split(b"\n")[0].count(b"::") == 3:
        colons = replace(hints, separator="::")
        tables = [Delimited(named["ratings.dat"], colons, _RATINGS)]
        if movies := named.get("movies.dat"):
            colons = replace(colons, encoding=hints.encoding or _encoding(movies))
            tables.append(Delimited(movies, colons, _MOVIES))
        return tables
    if {"ratings.csv", "movies.csv"} <= set(named):
        tables = [Delimited(named[name], hints) for name in ("ratings.csv", "movies.csv")]
        if _has(tables[0], _RATINGS) and _has(tables[1], _MOVIES):
            return tables
    return None


def is_ratings(table: SourceTable) -> bool:
    """Whether a table has the columns of MovieLens's ratings."""
    return _has(table, _RATINGS)


def is_films(table: SourceTable) -> bool:
    """Whether a table has the columns of MovieLens's films."""
    return _has(table, _MOVIES)


def _has(table: SourceTable, names: Sequence[str]) -> bool:
    return set(map(key, table.columns)) == set(map(key, names))


def natural_titles(batch: Batch) -> Batch:
    """Put the articles of a batch's titles in front, and their years in a column."""
    pairs = [natural_title(title) for title in batch["title"].to_pylist()]
    titles = pa.array(["" if title == "unknown" else title for title, _ in pairs], pa.string())
    years = pa.array([str(year or "") for _, year in pairs], pa.string())
    return {"year": years} | batch | {"title": titles}


def _encoding(file: SourceFile) -> str:
    """100K and 1M are Latin-1, and 10M is UTF-8."""
    return "" if detected(file).startswith("utf") else "latin-1"


def _genres(file: SourceFile | None) -> list[str]:
    lines = read_text(file, "latin-1").splitlines() if file else []
    names = [line.partition("|")[0] for line in lines if "|" in line]
    return list(dict.fromkeys(names)) or _GENRES.split()
