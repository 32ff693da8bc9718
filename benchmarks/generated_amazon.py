"""Writes files laid out like Amazon Reviews 2023, of any size, for the data benchmarks.

Like the real ones, they have long-tailed users and items, repeated reviews, texts of uneven
length, and line-break tags, HTML codes and curly quotes in some of the texts.
"""

from pathlib import Path

import duckdb

from core.domain import rng_for

_SYLLABLES = "ka lo mi ren tas vo del pu sha nor bi quen tor ela zu fim"
_TEXTS = 20_000


def _words(count: int, seed: str) -> list[str]:
    rng, syllables = rng_for(0, seed), _SYLLABLES.split()
    return ["".join(rng.choice(syllables, rng.integers(1, 5))) for _ in range(count)]


def _texts() -> list[str]:
    rng, words = rng_for(0, "texts"), _words(5_000, "review words")
    extras = rng.choice(["", "<br /><br />", "it’s", "&#34;"], _TEXTS, p=[0.7, 0.15, 0.13, 0.02])
    lengths = rng.lognormal(3.2, 0.9, _TEXTS).astype(int) + 1
    return [
        " ".join(filter(None, [*(words[n] for n in rng.integers(0, 5_000, length)), extra, "ok"]))
        for length, extra in zip(lengths, extras, strict=True)
    ]


def _id(prefix: str, number: str, length: int) -> str:
    return f"'{prefix}' || upper(md5(({number})::VARCHAR))[:{length}]"


def _skewed(count: int, salt: int) -> str:
    """Every number below `count` once, and after that the small ones more often."""
    draw = f"floor({count} * pow((hash(i, {salt}) % 1000000007) / 1000000007, 2))::BIGINT"
    return f"CASE WHEN i < {count} THEN i ELSE {draw} END"


def write_reviews(path: Path, reviews: int, users: int, items: int) -> None:
    item = _id("B", _skewed(items, 1), 11)
    rows = f"""SELECT [5, 5, 5, 5, 5, 4, 4, 3, 2, 1][1 + (hash(i, 3) % 10)::INT]::DOUBLE AS rating,
            'Review ' || i AS title, texts.text || ' ' || i AS text, []::VARCHAR[] AS images,
            {item} AS asin, {item} AS parent_asin, {_id("A", _skewed(users, 2), 27)} AS user_id,
            1200000000000 + (hash(i, 4) % 490000000000)::BIGINT AS timestamp,
            (hash(i, 5) % 4)::INT AS helpful_vote, hash(i, 6) % 5 > 0 AS verified_purchase
        FROM range({reviews}) t(i) JOIN texts ON texts.n = hash(i, 7) % {_TEXTS} + 1"""
    with duckdb.connect() as sql:
        table = "CREATE TABLE texts AS SELECT * FROM unnest($1) WITH ORDINALITY t(text, n)"
        sql.execute(table, [_texts()])
        _copy(sql, rows, path)


def write_products(path: Path, items: int) -> None:
    def word(salt: int, among: int) -> str:
        return f"getvariable('words')[1 + (hash(i, {salt}) % {among})::INT]"

    rows = f"""SELECT 'Generated' AS main_category,
            concat_ws(' ', {", ".join(word(n, 5_000) for n in range(4))}) AS title,
            [concat_ws(' ', {", ".join(word(n, 5_000) for n in range(10, 40))})] AS description,
            round(3 + hash(i, 5) % 5000 / 100, 2) AS price, {word(6, 2_000)} AS store,
            [{word(7, 12)}, {word(8, 150)}] AS categories, {_id("B", "i", 11)} AS parent_asin
        FROM range({items}) t(i)"""
    with duckdb.connect() as sql:
        sql.execute("SET VARIABLE words = $1", [[w.title() for w in _words(5_000, "products")]])
        _copy(sql, rows, path)


def _copy(sql: duckdb.DuckDBPyConnection, rows: str, path: Path) -> None:
    sql.execute("SET enable_progress_bar = false")
    sql.execute(f"COPY ({rows}) TO $1 (FORMAT json)", [str(path)])
