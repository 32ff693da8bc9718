"""Models' prices: the table that ships with Traitscope, and the user's own rows on top."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from ..domain import DATA_DIR, PROVIDERS, TraitscopeError

CACHE_WRITE_SURCHARGE = 0.25
BATCH_SHARE = 0.5  # of every price

_ENGINE = re.compile(rf"({'|'.join(PROVIDERS)}):\S.*")
_REQUIRED = ("engine", "input", "output")


@dataclass(frozen=True, slots=True)
class Price:
    """One model's prices, in US dollars per million tokens, on the date `as_of`.

    `reasons` says whether it is a reasoning model, which thinks before it answers.
    """

    engine: str
    input: float
    output: float
    cached_input: float | None = None
    reasons: bool = True
    as_of: str = ""

    def __post_init__(self) -> None:
        if not _ENGINE.fullmatch(self.engine):
            raise TraitscopeError(
                f"'{self.engine}' is not an engine's name: write PROVIDER:MODEL, "
                f"where the provider is one of {', '.join(PROVIDERS)}."
            )
        if not all(0 <= x < math.inf for x in (self.input, self.output, self.cached_input or 0)):
            raise TraitscopeError(f"The prices of '{self.engine}' must be zero or more.")

    def cost(self, tokens_in: int, tokens_out: int, *, cached: int = 0, written: int = 0) -> float:
        """Return the cost of a call in US dollars.

        `tokens_in` includes the tokens read from (`cached`) and `written` to the provider's prompt
        cache.
        """
        cached_price = self.input if self.cached_input is None else self.cached_input
        fresh = tokens_in - cached + written * CACHE_WRITE_SURCHARGE
        return (fresh * self.input + cached * cached_price + tokens_out * self.output) / 1e6

    def in_batches(self) -> "Price":
        """Return the discounted prices of the provider's batch API."""
        return replace(
            self,
            input=self.input * BATCH_SHARE,
            output=self.output * BATCH_SHARE,
            cached_input=self.cached_input and self.cached_input * BATCH_SHARE,
        )


@cache
def shipped_prices() -> dict[str, Price]:
    """Read the price table that ships with Traitscope, by engine name."""
    rows = csv.DictReader((DATA_DIR / "prices.csv").read_text(encoding="utf-8").splitlines())
    return {row["engine"]: _price(row) for row in rows}


def load_prices(own: Path | None = None) -> dict[str, Price]:
    """Read all prices by engine name, with the user's `own` table over the shipped one."""
    return shipped_prices() | (_read(own) if own and own.exists() else {})


def edited_prices(rows: Iterable[Mapping[Any, Any]], before: Mapping[str, Price]) -> list[Price]:
    """Validate the rows of an edited price table, and return them as prices.

    A changed price is dated today. A row with no prices is skipped, so its price stays unknown.
    """
    prices: dict[str, Price] = {}
    for row in rows:
        name = (row["engine"] or "").strip()
        tokens_in = row["input"]
        tokens_out = row["output"]
        if tokens_in is None and tokens_out is None:
            continue
        if tokens_in is None or tokens_out is None:
            raise TraitscopeError(f"'{name}' needs both prices, input and output. Either may be 0.")
        if name in prices:
            raise TraitscopeError(f"'{name}' has two rows. Empty one of them.")
        as_of = before[name].as_of if name in before else ""
        price = Price(name, tokens_in, tokens_out, row["cached_input"], bool(row["reasons"]), as_of)
        changed = price != before.get(name)
        prices[name] = replace(price, as_of=date.today().isoformat()) if changed else price
    return list(prices.values())


def save_prices(own: Path, prices: Iterable[Price]) -> None:
    """Write the user's price table.

    Only rows that differ from the shipped table are kept, so that the others follow its updates.
    """
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column.name for column in fields(Price))
    for price in prices:
        if price != shipped_prices().get(price.engine):
            row = asdict(price) | {"reasons": "yes" if price.reasons else "no"}
            writer.writerow(row.values())
    draft = own.with_suffix(".draft")
    draft.write_text(text.getvalue(), encoding="utf-8")
    draft.replace(own)


def add_price(own: Path, price: Price) -> None:
    """Add one model's price to the user's table, or replace it."""
    save_prices(own, (load_prices(own) | {price.engine: price}).values())


def _read(path: Path) -> dict[str, Price]:
    from ..datasets import read_table, read_text  # slow to import, and most have no table

    if not read_text(path).strip():
        return {}
    table = read_table(path, expect=[column.name for column in fields(Price)])
    if missing := [name for name in _REQUIRED if name not in table]:
        raise TraitscopeError(f"The price table {path} lacks the column {', '.join(missing)}.")
    prices = {}
    for row in table[~table.iloc[:, 0].str.startswith("#")].to_dict("records"):
        try:
            prices[row["engine"]] = _price(row)
        except TraitscopeError as error:
            where = f"The row '{row['engine']}' of the price table {path}"
            raise TraitscopeError(f"{where}: {error}") from None
    return prices


def _price(row: Mapping[Any, str]) -> Price:
    return Price(
        engine=row.get("engine", ""),
        input=_amount(row, "input"),
        output=_amount(row, "output"),
        cached_input=_amount(row, "cached_input") if row.get("cached_input") else None,
        reasons=row.get("reasons", "").lower() not in ("no", "n", "false", "0"),
        as_of=row.get("as_of", ""),
    )


def _amount(row: Mapping[Any, str], column: str) -> float:
    text = row.get(column, "")
    try:
        return float(text.strip("$ ").replace(",", "."))
    except ValueError:
        raise TraitscopeError(f"'{text}' in the column {column} is not a price.") from None
