"""What an import says of columns whose names it does not know."""

import pytest

from core.domain import Scale, TraitscopeError
from tests.datasets.test_meaning import log


def said(dataset):
    return " ".join(dataset.report.remarks)


@pytest.mark.parametrize("name", ["enjoyment", "note", "review_overall", "評価"])
def test_small_numbers_under_a_telling_name_are_ratings(load, name):
    text = log(f"user,item,aroma,{name}", lambda u, i, n, t: [u, i, 1 + n % 3, 1 + n % 5])
    dataset = load(text)
    assert (dataset.report.columns["rating"], dataset.scale) == (name, Scale(1, 5))


def test_other_small_numbers_are_offered_if_they_are_the_events_own(load):
    text = log(
        "user,item,position,floor,tier,fun",
        lambda u, i, n, t: [u, i, n, i % 5, u[1], 1 + n % 5],
    )
    dataset = load(text)
    assert "numbers in 'fun'. If" in said(dataset) and "--columns rating=fun." in said(dataset)
    assert dataset.scale is None and "rating=" not in said(load(text, columns={"rating": None}))


def dated(later, earlier, form):
    return log(
        f"user,item,phone,{later},{earlier}",
        lambda u, i, n, t: [
            u, i, f"555-{i}-12{n}4", form.format(3, 10 + n), form.format(2, 10 + n)
        ],
    )  # fmt: skip


def test_the_only_dates_that_can_be_the_events_are_their_times(load):
    assert load(dated("due_date", "checkout_date", "2022-{:02}-{}")).has_times


def test_of_two_columns_of_dates_the_likelier_is_offered(load):
    remarks = said(load(dated("期限", "日付", "2022年{:02}月{}日")))
    assert "dates in '日付' and '期限'. If '日付' holds" in remarks


def test_a_deadline_is_not_offered_as_the_time(load):
    remarks = said(load(log("user,item,due_date", lambda u, i, n, t: [u, i, f"2022-03-1{n}"])))
    assert "dates in 'due_date'" in remarks and "time=" not in remarks
    remarks = said(load(log("user,item,ts,due", lambda u, i, n, t: [u, i, t, f"2022-03-1{n}"])))
    assert "rather than 'due'" in remarks and "time=" not in remarks


@pytest.mark.parametrize(("item", "warned"), [("#{}", True), ("The Film {}", False)])
def test_only_codes_may_be_order_numbers(load, item, warned):
    dataset = load(log("user,item", lambda u, i, n, t: [u, item.format(f"{u[1]}{n}")]))
    assert ("row numbers" in said(dataset)) == warned


@pytest.mark.parametrize(
    ("header", "cells", "advice"),
    [
        ("ad_id,position,clk", lambda u, i, n: [i, n, n % 2], "set --columns item=ad_id.$"),
        (
            "note,titre",
            lambda u, i, n: [n, f"La Grève {i}"],
            "set --columns item=titre,rating=note.$",
        ),
        ("ad_id,site_id", lambda u, i, n: [i, n], "item=ad_id. If .* item=site_id.$"),
        ("order_id,city_id", lambda u, i, n: [f"{u}{n}", u], r"\(u0\). If it has one row"),
    ],
    ids=["an id", "titles", "two candidates", "none"],
)
def test_a_refusal_names_the_columns_that_could_be_the_item(load, header, cells, advice):
    with pytest.raises(TraitscopeError, match=advice):
        load(log(f"user,{header}", lambda u, i, n, t: [u, *cells(u, i, n)]))
