"""Tables and columns whose names alone would mislead."""

import json

import pytest

from tests.datasets.logs import events_of, item

EVENTS = "user_id,item_id,ts\n1,1,1600000000\n1,2,1600000001\n"


@pytest.mark.parametrize(
    "people",
    [
        {"customers.csv": "id,name\n1,Ann\n2,Bob\n"},
        {"more.csv": "id,name,age,gender\n1,Ann,30,f\n2,Bob,41,m\n"},
    ],
)
def test_a_table_of_people_is_never_taken_for_items(load, people):
    dataset = load({"log.csv": EVENTS} | people | {"things.csv": "id,name\n1,Chair\n2,Desk\n"})
    assert [item(dataset, id_).title for id_ in "12"] == ["Chair", "Desk"]
    assert f"Not used: {next(iter(people))}" in dataset.report.remarks[0]


def test_items_that_name_their_poster_are_not_events(load):
    posts = "item_id,title,user_id,date\n1,Hello,9,2020-01-01\n2,Bye,8,2020-01-01\n"
    dataset = load({"log.csv": EVENTS, "posts.csv": posts})
    assert (dataset.n_events, item(dataset, "1").title) == (2, "Hello")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("user,name,item\nu,Ann,1\nu,Ann,2\n", ""),
        ("user,name,item\nu,Alien,1\nu,Heat,2\n", "Alien"),
        ("Name,Movie,Rating\nu,Alien,4\nu,Heat,2\n", "Alien"),
        ("CustomerID,StockCode,Description\nu,1,Lantern\nu,2,Red mug\n", "Lantern"),
        ("| user | item | title |\n|---|---|---|\n| u | 1 | Alien |\n| u | 2 | Heat |\n", "Alien"),
    ],
)
def test_where_the_title_comes_from(load, text, title):
    dataset = load(text)
    assert (dataset.n_events, events_of(dataset, "u")[0].item.title) == (2, title)


def test_a_key_that_the_first_records_lack_is_found(load):
    records = (
        {"user": n % 9, "item": n} | ({"rating": 1 + n % 5} if n > 5_500 else {})
        for n in range(8_000)
    )
    assert load("\n".join(map(json.dumps, records))).scale.high == 5
