"""Tables and columns whose names alone would mislead."""

import json

import pytest

from core.domain import TraitscopeError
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Name,Email,Lineitem name,Lineitem sku\n#1,a@b.c,Mug,P1\n#2,a@b.c,Kit,P2\n",
            {"user": "Email", "item": "Lineitem sku", "title": "Lineitem name"},
        ),
        (
            "username,Start Time,track_name,track_uri\n"
            "u,2020-01-01,Hello,s:1\nu,2020-01-02,Hello,s:2\n",
            {"user": "username", "item": "track_uri", "time": "Start Time", "title": "track_name"},
        ),
        (
            "customer_id,name,sku,product\nu,Ann,P1,Mug\nu,Ann,P2,Kit\n",
            {"user": "customer_id", "item": "sku", "title": "product"},
        ),
        (
            "user,item,feedback\nu,1,thumbs_up\nu,2,Thumbs down\nu,3,thumbs_up\n",
            {"user": "user", "item": "item", "rating": "feedback"},
        ),
    ],
)
def test_the_exports_of_shops_and_streaming_services(load, text, expected):
    assert load(text).report.columns == expected


def rated(values):
    return "user,item,rating\n" + "".join(f"u{n % 3},{n},{v}\n" for n, v in enumerate(values))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("user,item\nNULL,1\nNULL,2\nu,1\n", "The user 'NULL' has 2 of the events"),
        ("user,item,seen\nu,1,2020-01-02\nu,2,2020-01-01\n", "--columns time=seen"),
        (rated([1, 5] * 30), "Nearly every event has an item of its own"),
        (rated([0] * 6 + [3, 4, 5] * 40), "5% of the ratings are 0"),
    ],
)
def test_an_uncertain_guess_is_pointed_out(load, text, words):
    assert any(words in remark for remark in load(text).report.remarks)


def test_ratings_that_cannot_share_a_scale_are_refused(load):
    with pytest.raises(TraitscopeError, match="different scales, such as '5/5' and '9/10'"):
        load(rated(["5/5", "9/10"]))
    with pytest.raises(TraitscopeError, match="Most ratings, such as 20, lie outside"):
        load(rated([20, 40, 60, 3]), scale="1:5")
    assert load(rated([0, 0, 0, 0, 7, 9, 0, 0]), scale="1:10").scale.low == 1
