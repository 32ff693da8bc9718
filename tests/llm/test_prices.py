from dataclasses import replace
from datetime import date

import pytest

from core.domain import EngineSpec, TraitscopeError, Workload
from core.llm import Price, dollars, estimate, load_prices, save_prices, shipped_prices


def load(name, calls=100, most=100):
    return Workload(EngineSpec(name), "decide", calls, most, 1000, 200)


@pytest.fixture
def own(tmp_path):
    return tmp_path / "prices.csv"


def test_every_shipped_price_is_dated():
    assert all(date.fromisoformat(price.as_of) for price in shipped_prices().values())


def test_a_cost_worked_by_hand():
    price = Price("anthropic:m", input=2, output=10, cached_input=0.2)
    fresh, read, written, out = 300 * 2, 600 * 0.2, 100 * 2.5, 50 * 10
    assert price.cost(1000, 50, cached=600, written=100) * 1e6 == fresh + read + written + out


def test_own_rows_override_shipped_ones_and_only_they_are_saved(own):
    table = load_prices(own)
    cheaper = replace(table["openai:gpt-6-luna"], input=0.01)
    local = Price("compatible:llama3.2:3b", 0, 0, reasons=False, as_of="2026-12-25")
    table |= {price.engine: price for price in (cheaper, local)}
    save_prices(own, table.values())
    assert load_prices(own) == table
    assert len(own.read_text().splitlines()) == 3


@pytest.mark.parametrize("text", ["", "engine,input,output\n"])
def test_an_empty_table_changes_no_price(own, text):
    own.write_text(text)
    assert load_prices(own) == shipped_prices()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_saved_by_a_spreadsheet_is_read(own, encoding):
    own.write_text("My prices\r\nEngine;Input;Output\r\nopenai:m;0,5;$2\r\n;;\r\n# a;b;c", encoding)
    assert load_prices(own)["openai:m"] == Price("openai:m", 0.5, 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("engine,input\nopenai:m,1", "lacks the column output"),
        ("engine,input,output\nopenai:m,cheap,1", "openai:m.*'cheap' in the column input"),
        ("engine,input,output\nopenai:m,1,", "openai:m.*column output"),
        ("engine,input,output\nopenai:m,0,5,1", "line 2 has more cells"),
        ("engine,input,output\nopenai:m,-1,1", "zero or more"),
        ("engine,input,output\ngpt,1,1", "PROVIDER:MODEL"),
    ],
)
def test_a_bad_table_is_explained(own, text, message):
    own.write_text(text)
    with pytest.raises(TraitscopeError, match=message):
        load_prices(own)


def test_the_range_includes_extra_probes_and_reasoning(own):
    save_prices(own, [Price("openai:quick", 1, 5, reasons=False), Price("openai:deep", 1, 5)])
    quick, deep = (estimate([load(f"openai:{m}", most=300)], own) for m in ("quick", "deep"))
    assert (quick.calls, quick.most_calls, quick.input_tokens) == (100, 300, 100_000)
    assert quick.cost_low < 100 * 0.002 < 300 * 0.002 < quick.cost_high
    assert deep.cost_high - quick.cost_high == pytest.approx(1.2 * deep.reasoning_tokens * 5 / 1e6)
    assert "for reasoning" in deep.sentence
    assert "for reasoning" not in quick.sentence


def test_one_unknown_price_makes_the_cost_unknown():
    mixed = estimate([load("openai:gpt-6-luna"), load("openai:new")])
    assert (mixed.cost_low, mixed.cost_high) == (None, None)
    assert "Cost unknown: the price table has no row for openai:new" in mixed.sentence


def test_the_embedded_engine_needs_no_calls():
    assert estimate([load("embedded")]).sentence == "No model calls are needed."


def test_a_small_amount_never_reads_as_zero():
    amounts = [None, 0, 0.0000234, 0.05, 0.0999, 1234.5]
    assert list(map(dollars, amounts)) == [
        *("unknown", "$0.00", "$0.000023", "$0.05", "$0.10", "$1,234.50")
    ]
