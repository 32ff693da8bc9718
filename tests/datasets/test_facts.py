"""The general facts by which values overrule names, on files in the forms of real exports."""

import errno
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from core.domain import Fixable, StorageError
from tests.datasets.logs import as_csv, counted, events_of, item, zipped
from tests.datasets.test_cases import CASES, case
from tests.datasets.test_meaning import log


def frame(folder, name):
    return pd.read_csv(CASES / folder / name, dtype=str, keep_default_na=False)


def voided():
    return frame("order-status-first-line", "orders_export.csv")


def blanked(orders, *columns):
    further = orders.duplicated("Name")
    return orders.assign(**{name: orders[name].mask(further, "") for name in columns})


ORDERS = {
    "as exported": voided,
    "sorted by product": lambda: voided().sort_values("Lineitem sku"),
    "only a date of cancelling": lambda: blanked(voided(), "Created at").drop(
        columns="Financial Status"
    ),
    "the buyer once": lambda: blanked(voided(), "Email", "Created at"),
    "merged cells": lambda: blanked(voided(), "Email", "Created at", "Name").rename(
        columns={"Name": "Order No"}
    ),
    "a date of cancelling, and nothing else stated once": lambda: voided().drop(
        columns="Financial Status"
    ),
}


@pytest.mark.parametrize("form", ORDERS)
def test_what_an_order_states_once_holds_for_all_its_lines(load, form):
    dataset = load(ORDERS[form]().to_csv(index=False))
    assert (dataset.n_users, dataset.n_events, dataset.report.rows["dropped"]) == (7, 21, 9)
    assert all(event.time for event in events_of(dataset, "buyer0@example.com"))


def test_guests_orders_are_not_given_to_the_buyer_above_them(load):
    orders = voided()
    orders.loc[orders["Name"] > "#2005", "Email"] = ""
    assert load(orders.to_csv(index=False)).n_events == 12


def test_returned_purchases_are_no_choices(load):
    dataset = load(*case("returned-purchases"))
    assert (dataset.n_events, dataset.items(["bad"])) == (120, {})
    assert dataset.report.balance == "160 read = 120 kept + 40 dropped"
    assert load(*case("returned-purchases"), keep_all=True).items(["bad"])


def shop(header, *rows):
    """User u's rows, after some of another user's."""
    width = header.count(",") - 2
    others = [f"v,x{n},{n + 1}," + ",".join(rows[0].split(",")[-width:]) for n in range(6)]
    return "\n".join([header, *others, *rows, ""])


RETURNS = {
    "a part": shop("user,item,ts,qty", "u,a,1,3", "u,a,2,-1", "u,b,3,2", "u,b,4,-2"),
    "before the log began": shop("user,item,ts,qty", "u,a,2,2", "u,a,1,-2", "u,b,3,1", "u,b,3,-1"),
    "by kind": shop(
        "user,item,ts,type",
        "u,a,1,Sale",
        "u,a,2,Sale",
        "u,a,3,Return",
        "u,b,4,Sale",
        "u,b,5,Return",
    ),
    "by money": shop("user,item,ts,total", "u,a,1,9.5", "u,a,2,-2", "u,b,3,9.5", "u,b,4,-9.5"),
    "rated": shop("user,item,ts,rating,qty", "u,a,1,4,1", "u,b,2,5,1", "u,b,3,,-1"),
    "a status is its own purchase": shop(
        "user,item,ts,status", "u,a,1,paid", "u,a,2,refunded", "u,b,3,refunded"
    ),
    "a file of returns": {
        "orders.csv": shop("user,item,ts,qty", "u,a,1,2", "u,b,2,1"),
        "returns.csv": "user,item,ts\nu,a,3\nu,b,4\n",
    },
}


@pytest.mark.parametrize("form", RETURNS)
def test_a_return_undoes_as_much_as_was_returned(load, form):
    assert [event.item.id for event in events_of(load(RETURNS[form]), "u")] == ["a"]


def test_the_amount_is_what_was_kept_and_a_view_outlasts_a_return(load):
    kept = load(RETURNS["a part"].replace("v,x0,1,3", "v,x0,1,2"))
    assert kept.scale.name(events_of(kept, "u")[0].rating) == "qty: under 3"
    events = ["u,a,1,purchase", "u,b,2,view", "u,b,3,purchase", "u,b,4,refund", "v,y,0,view"]
    viewed = load(shop("user,item,ts,event", *events))
    assert [viewed.scale.name(e.rating) for e in events_of(viewed, "u")] == ["bought", "viewed"]


def orders_and_lines(orders=None, lines=None, **more):
    tables = {
        "orders.csv": frame("orders-and-lines", "orders.csv").rename(columns=orders or {}),
        "lines.csv": frame("orders-and-lines", "order_products.csv").rename(columns=lines or {}),
    }
    return {name: table.to_csv(index=False) for name, table in tables.items()} | more


def in_parts():
    files = orders_and_lines()
    parts = {}
    for name, text in files.items():
        header, *rows = text.splitlines(keepends=True)
        parts |= {f"{n}-{name}": "".join([header, *rows[n::2]]) for n in range(2)}
    return {"shop.zip": zipped(parts)}


def by_order():
    orders = frame("orders-and-lines", "orders.csv")
    orders = orders.assign(customer_id="c" + orders["order_id"], customer_unique_id=orders.user_id)
    return {
        "orders.csv": orders[["order_id", "customer_id"]].to_csv(index=False),
        "customers.csv": orders[["customer_id", "customer_unique_id"]].to_csv(index=False),
    }


JOINS = {
    "as exported": lambda: CASES / "orders-and-lines",
    "the order's own id": lambda: orders_and_lines({"order_id": "id"}),
    "a key of any name": lambda: orders_and_lines({"order_id": "Beleg"}, {"order_id": "Beleg"}),
    "sessions": lambda: orders_and_lines({"order_id": "session_id"}, {"order_id": "session_id"}),
    "both in parts": in_parts,
    "beside the users": lambda: orders_and_lines(
        **{"users.csv": "id,name,email\n1,Ann Lee,a@x.org\n2,Bo Ek,b@x.org\n"}
    ),
    "a customer for each order": lambda: orders_and_lines() | by_order(),
}


@pytest.mark.parametrize("form", JOINS)
def test_orders_and_their_lines_are_joined(load, form):
    dataset = load(JOINS[form]())
    assert (dataset.n_users, dataset.n_events) == (6, 48)
    assert {event.item.id for event in events_of(dataset, "1")[:4]} == {"54", "50", "57", "59"}


def test_products_are_joined_to_their_categories_and_orders_to_their_returns(load):
    products = [["product_id", "name", "category_id"], *([n, f"A {n}", n % 2] for n in range(99))]
    more = {
        "products.csv": as_csv(products),
        "categories.csv": "id,name\n0,Dairy\n1,Fruit\n",
        "returned.csv": "Returned,Order ID\nYes,911\n",
    }
    dataset = load(orders_and_lines(**more))
    assert (item(dataset, "54").title, item(dataset, "54").categories) == ("A 54", ("Dairy",))
    assert dataset.n_events == 44


def test_lines_without_their_orders_get_no_remedy_that_would_make_orders_users(load):
    with pytest.raises(Fixable, match="whose each 'order_id' is") as refusal:
        load(CASES / "orders-and-lines/order_products.csv")
    assert not refusal.value.advice.remedies


@pytest.mark.parametrize("skus", [0, 9], ids=["no SKUs", "some"])
def test_a_title_stands_in_for_a_missing_id(load, skus):
    orders = frame("empty-id-column", "orders_export.csv")
    names = list(orders["Lineitem name"].unique())
    orders["Lineitem sku"] = [f"K{names.index(n)}" * (n in names[:skus]) for n in orders.iloc[:, 5]]
    dataset = load(orders.to_csv(index=False))
    assert (dataset.n_users, dataset.n_events, dataset.n_items) == (10, 30, len(names))
    assert dataset.report.columns["title"] == "Lineitem name"


def test_a_row_number_is_no_user(load):
    dataset = load(*case("row-number-as-user"))
    assert (dataset.user_ids([0]), dataset.n_users, dataset.n_items) == (["me"], 1, 12)


def test_of_two_usual_names_the_one_that_repeats_is_the_user(load):
    text = log("customer_id,email,sku", lambda u, i, n, t: [f"{u}-{n}", f"{u}@x.org", i])
    assert load(text).n_users == 6


@pytest.mark.parametrize(
    ("header", "cells", "item", "title"),
    [
        ("item_id,product_id", lambda u, i, n: [f"{u}{n}", i], "product_id", None),
        ("Item #,Item Name", lambda u, i, n: [n % 3, f"Mug {i}"], "Item Name", "Item Name"),
        ("show,episode_title", lambda u, i, n: [i % 3, f"Ep {i}"], *["episode_title"] * 2),
        ("sku,description", lambda u, i, n: ["", f"Mug {i}"], "description", "description"),
        ("sku,product_name", lambda u, i, n: [i, f"Shirt {i % 4}"], "sku", "product_name"),
        ("book,name", lambda u, i, n: [f"The {i}", f"Ann {i % 3}"], "book", "book"),
        ("movie,title", lambda u, i, n: [f"The {i}", f"So good {u}{n}"], "movie", "movie"),
    ],
)
def test_a_title_belongs_to_one_item_and_does_not_vary_within_it(load, header, cells, item, title):
    columns = load(log(f"user,{header}", lambda u, i, n, t: [u, *cells(u, i, n)])).report.columns
    assert (columns["item"], columns.get("title")) == (item, title)


@pytest.mark.parametrize("header", [False, True], ids=["no header", "an empty column of users"])
def test_scrobbles_that_may_not_be_one_persons_are_asked_about(load, header):
    rows = frame("wrong-item-or-title", "scrobbles.csv")[["artist", "album", "track", "utc_time"]]
    text = (rows.assign(user="") if header else rows).to_csv(index=False, header=header)
    with pytest.raises(Fixable) as refusal:
        load(text)
    [remedy] = refusal.value.advice.remedies
    dataset = load(text, columns=remedy.value)
    assert (dataset.n_users, dataset.n_items, dataset.has_times) == (1, 12, True)


SCROBBLES = {
    "as exported": lambda rows: rows,
    "with the album's id": lambda rows: rows.assign(album_id=rows["album"].str[:3] + "100"),
    "other names": lambda rows: rows.set_axis(["heard", "artist", "album name", "song"], axis=1),
}


@pytest.mark.parametrize("form", SCROBBLES)
def test_the_item_is_the_track_and_its_album_is_no_title(load, form):
    rows = SCROBBLES[form](frame("wrong-item-or-title", "scrobbles.csv"))
    dataset = load(rows.to_csv(index=False))
    assert (dataset.n_items, dataset.report.columns["time"]) == (12, rows.columns[0])
    assert events_of(dataset, "me")[-1].item.title == "Low Tide"


@pytest.mark.parametrize("deleted", ["", "2020-01-01,Alien,1979,x,1,,,2020-01-01\n"])
def test_letterboxds_deleted_diary_is_no_table_of_items(load, deleted):
    archive = zipfile.ZipFile(CASES / "letterboxd-archive/export.zip")
    files = {name: archive.read(name) for name in archive.namelist()}
    files["deleted/diary.csv"] += deleted.encode()
    events = events_of(load({"export.zip": zipped(files)}), "me")
    rated = pd.read_csv(io.BytesIO(files["ratings.csv"]))
    found = {(event.item.title, event.item.year) for event in events if event.rating}
    assert found == set(zip(rated["Name"], rated["Year"], strict=True))


def test_few_accents_are_read_rightly(load):
    italian, russian = map(load, case("few-accents"))
    assert (item(italian, "i1").title, item(russian, "r237").title) == (
        "Tè verde",
        "Старый сад 237",
    )


def test_a_flag_is_no_year_and_a_total_no_event(load):
    text = log("user,item,published,qty", lambda u, i, n, t: [u, f"{i}.0", i % 2, 1 + n])
    dataset = load(text + "Total,60,,330\n")
    assert (dataset.n_users, counted(dataset, "total")) == (6, 1)
    assert dataset.report.unused == {"log.csv": ["published"]} and dataset.items(["104"])


def test_a_refusal_shows_each_column_with_a_value_and_one_remedy_is_enough(load):
    text = log(
        "Titel des Werks,Leser,Punkte,Alter", lambda u, i, n, t: [f"Der {i}", u, 1 + n % 5, 7]
    )
    with pytest.raises(Fixable, match=r"'Leser' \(u0\), 'Punkte' \(1\) and 'age'\.") as refusal:
        load(text.replace("Alter", "age"))
    [remedy] = refusal.value.advice.remedies
    dataset = load(text, columns=remedy.value)
    assert (dataset.n_users, dataset.n_events, dataset.scale.high) == (6, 60, 5)


def test_two_lists_of_titles_are_one_persons_once_that_is_said(load):
    files = {"a.csv": "title\nAlien\nHeat\n", "b.csv": "title\nUp\n"}
    assert load(files, columns={"user": "none"}).n_events == 3


def test_a_full_disk_is_no_damaged_dataset(load, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(np, "save", full)
    with pytest.raises(StorageError, match="is full"):
        load("user,item\nu,a\n")
