"""Files with many events in a row: lists, lines and matrices."""

import json

import pandas as pd
import pytest

from core.domain import Scale, TraitscopeError
from tests.datasets.logs import as_csv, events_of

LISTS = {"1": [31, 12, 45, 7, 19, 8], "2": [12, 9], "3": [45, 31, 8], "4": [7]}


def cells(header, spell, **dialect):
    rows = [[user, spell(items)] for user, items in LISTS.items()]
    return as_csv([header, *rows] if header else rows, **dialect)


def joined(mark):
    return lambda items: mark.join(map(str, items))


def records(record):
    return "".join(json.dumps({"user_id": u} | record(items)) + "\n" for u, items in LISTS.items())


def lines(part):
    return "".join(" ".join(map(str, [user, *items[part]])) + "\n" for user, items in LISTS.items())


FORMS = {
    "a line for each user": lines(slice(None)),
    "LightGCN's two files": {"test.txt": lines(slice(5, None)), "train.txt": lines(slice(5))},
    "a tab, then spaces": cells(None, joined(" "), delimiter="\t"),
    "baskets": cells(["customer", "basket"], joined(",")),
    "bars under a singular name": cells(["user", "item_id"], joined("|")),
    "RecBole": cells(["user_id:token", "item_id_list:token_seq"], joined(" "), delimiter="\t"),
    "Python lists": cells(["user", "history"], lambda items: str(list(map(str, items)))),
    "JSON arrays": records(lambda items: {"items": items}),
    "JSON objects": records(lambda items: {"items": [{"item_id": item} for item in items]}),
    "a JSON object of users": json.dumps(LISTS),
    "a DataFrame": pd.DataFrame({"user": list(LISTS), "item_ids": list(LISTS.values())}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_entry_of_a_list_is_an_event(load, form):
    dataset = load(FORMS[form])
    assert {user: [int(e.item.id) for e in events_of(dataset, user)] for user in LISTS} == LISTS
    assert dataset.report.rows["kept"] == dataset.n_events == 12


def test_lists_of_one_length_are_paired(load):
    dataset = load(records(lambda items: {"items": items, "ratings": [1 + i % 5 for i in items]}))
    assert [(e.item.id, e.rating) for e in events_of(dataset, "2")] == [("12", 3), ("9", 5)]


def test_baskets_of_words_are_lists_but_titles_with_commas_are_not(load):
    baskets = 'user,products\nu,"whole milk, bread"\nu,eggs\nv,"eggs, bread, jam"\n'
    assert [e.item.title for e in events_of(load(baskets), "u")] == ["whole milk", "bread", "eggs"]
    titles = 'user,movie\nu,"Matrix, The"\nu,"Good, Bad, Ugly"\nv,"Matrix, The"\nv,2001 2010\n'
    assert load(titles).n_events == 4


GRID = [[5, 0, 3, 0, 1], [0, 4, 0, 2, 0], [1, 0, 0, 5, 4]]
FILMS = ["Alien", "Heat", "Up", "Jaws", "Big"]


def grid(blank, *leading):
    return [
        [*(ids[n] for ids in leading), *(v or blank for v in row)] for n, row in enumerate(GRID)
    ]


MATRICES = {
    "titles on top": (as_csv([["Name", *FILMS], *grid("", ["Ann", "Bo", "Cy"])]), "Bo", "Heat"),
    "a pivot table": (as_csv([["userId", 11, 12, 13, 14, 15], *grid("", [7, 8, 9])]), "8", "12"),
    "an empty corner": (as_csv([["", 11, 12, 13, 14, 15], *grid(0, [7, 8, 9])]), "8", "12"),
    "Jester": (as_csv(grid(99, [3, 2, 3])), "2", "2"),
    "items down the side": (
        as_csv([["movie", "Ann", "Bo", "Cy"], *zip(FILMS, *grid(""), strict=True)]), "Bo", "Heat"
    ),
}  # fmt: skip


@pytest.mark.parametrize("form", MATRICES)
def test_each_filled_cell_of_a_matrix_is_an_event(load, form):
    text, user, item = MATRICES[form]
    dataset = load(text)
    assert (dataset.n_users, dataset.n_events, dataset.scale) == (3, 8, Scale(1, 5))
    assert {e.item.id: e.rating for e in events_of(dataset, user)}[item] == 4


def test_columns_named_for_a_matrix_are_refused_and_not_misread(load):
    with pytest.raises(TraitscopeError, match="read as a matrix"):
        load(as_csv(GRID), columns={"user": "1", "item": "2"})
