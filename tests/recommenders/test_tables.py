"""Rankings and real ratings, as the tools that make them write them."""

import json
from pathlib import Path

import pandas as pd
import pytest

from core.datasets import ReadOptions, Upload, import_log
from core.datasets.tables.reader import read
from core.domain import Fixable, TraitscopeError
from core.recommenders.table_roles import rankings_kind, truth_kind
from core.recommenders.tables import rankings_in, truth_in
from tests.datasets.logs import as_csv, zipped

CASES = Path(__file__).parents[1] / "datasets/cases"
LISTS = {"1": [524, 7, 416, 31], "2": [3, 169, 524, 2], "5": [711, 861, 4, 25]}
OTHER = {user: [item + 1 for item in items] for user, items in LISTS.items()}
SCORES = [0.9, 0.75, 0.5, 0.25]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Users and items are both small numbers, as in MovieLens, so that ids alone tell nothing."""
    events = pd.DataFrame({"user": [1 + n % 12 for n in range(1000)], "item": range(1, 1001)})
    return import_log([events], tmp_path_factory.mktemp("numbered") / "data")


def arms_of(data, source, **options):
    if isinstance(source, str | bytes):
        source = Upload("recs.csv", source.encode() if isinstance(source, str) else source)
    arms, notes = rankings_in(
        read(source, "recs", rankings_kind(data), ReadOptions(**options)), data
    )
    lists = {
        name: {user: list(map(int, items)) for user, items in arm.lists.items()}
        for name, arm in arms.items()
    }
    return lists, " ".join(notes)


def rows(row, lists=LISTS):
    """`row` gives the cells of a user, an item, its rank and its score."""
    return [
        row(user, item, rank, SCORES[rank - 1])
        for user, items in lists.items()
        for rank, item in enumerate(items, 1)
    ]


def table(header, row, step=1, **dialect):
    return as_csv(([header.split(",")] if header else []) + rows(row)[::step], **dialect)


def scored(items):
    return list(zip(items, SCORES, strict=True))


def cells(header, spell):
    return as_csv([header.split(","), *([user, spell(items)] for user, items in LISTS.items())])


def nested():
    lists = [[{"item_id": i, "score": s} for i, s in scored(items)] for items in LISTS.values()]
    return pd.DataFrame({"user_id": list(LISTS), "items": lists})


PLAIN = pd.DataFrame(rows(lambda u, i, r, s: [u, i, r]), columns=["user", "item", "rank"])
FORMS = {
    "RecTools": table("user_id,item_id,score,rank", lambda u, i, r, s: [u, i, s, r], -1),
    "Surprise's predictions": table(
        ",uid,iid,r_ui,est,details",
        lambda u, i, r, s: [f"{u}{r}", u, i, 3.5, s, {"was_impossible": False}],
        -1,
    ),
    "Surprise's top n": json.dumps({user: scored(items) for user, items in LISTS.items()}),
    "ranx": json.dumps({u: dict(scored(items)[::-1]) for u, items in LISTS.items()}, indent=2),
    "ranx's table": table("q_id,doc_id,score", lambda u, i, r, s: [u, i, s], -1),
    "an object of lists": json.dumps(LISTS),
    "LensKit's Parquet": nested().to_parquet(),
    "lists in a DataFrame": nested(),
    "Spark's rows": cells(
        "userId,recommendations",
        lambda items: f"[{', '.join(f'Row(movieId={i}, rating={s})' for i, s in scored(items))}]",
    ),
    "Spark's structs as text": cells(
        "userId,recommendations",
        lambda items: f"[{', '.join(f'{{{i}, {s}}}' for i, s in scored(items))}]",
    ),
    "Mahout": "".join(
        f"{user}\t[{','.join(f'{i}:{s}' for i, s in scored(items))}]\n"
        for user, items in LISTS.items()
    ),
    "an object in a cell": cells("user,recs", lambda items: json.dumps(dict(scored(items)))),
    "Kaggle's Id": cells("Id,Predicted", lambda items: " ".join(map(str, items))),
    "a wrapped object": json.dumps({"model": "als", "recommendations": LISTS}),
    "a column that only labels places": table(
        "user,item,score,slot", lambda u, i, r, s: [u, i, s, "top" if r < 3 else "low"]
    ),
    "NumPy's arrays": cells("user,top_k", lambda items: f"[{' '.join(map(str, items))}]"),
    "NumPy's numbers": cells(
        "user,recs", lambda items: f"[{', '.join(f'np.int64({i})' for i in items)}]"
    ),
    "a list of any name": cells("user,als", lambda items: ",".join(map(str, items))),
    "a list beside the history": as_csv(
        [["user", "history", "recommended"], *([u, [8, 9], items] for u, items in LISTS.items())]
    ),
    "Personalize, with a failure": "".join(
        json.dumps({"input": {"userId": u}, "output": i and {"recommendedItems": i}}) + "\n"
        for u, i in [("9", None), *LISTS.items()]
    ),
    "a column for each place": as_csv(
        [["user", "rec_1", "rec_2", "rec_3", "rec_4"], *([u, *i] for u, i in LISTS.items())]
    ),
    "pandas' columns for each place": pd.DataFrame(LISTS).T.rename_axis("user").to_csv(),
    "a line for each user": "".join(f"{u} {' '.join(map(str, i))}\n" for u, i in LISTS.items()),
    "TREC with no ranks": table("", lambda u, i, r, s: [u, 0, i, 0, s, "x"], -1, delimiter="\t"),
    "no header, and ranks": table("", lambda u, i, r, s: [u, i, r]),
    "no header, and the rank first": table("", lambda u, i, r, s: [u, r - 1, i]),
    "no header, and points": table("", lambda u, i, r, s: [u, i, 5 - r]),
    "no header, and row numbers": PLAIN.to_csv(header=False),
    "pandas' JSON": PLAIN.to_json(),
    "pandas' split JSON": PLAIN.to_json(orient="split"),
    "pandas' JSON by row": PLAIN.to_json(orient="index"),
    "merged cells": table("user,item,rank", lambda u, i, r, s: [u * (r == 1), i, r]),
    "a total": PLAIN.to_csv(index=False) + "Total,12,30\n",
    "tied ranks": table("user,item,rank", lambda u, i, r, s: [u, i, r - (r == 3)]),
    "each slot's source": table("user,item,rank,model", lambda u, i, r, s: [u, i, r, "ab"[r % 2]]),
    "parts without a header": zipped(
        {
            "part-00000": as_csv(rows(lambda u, i, r, s: [u, i, s])[:6]),
            "part-00001": "",
            "part-00002": as_csv(rows(lambda u, i, r, s: [u, i, s])[6:]),
            "_SUCCESS": "",
        }
    ),
    "a header in the first part alone": zipped(
        {
            "a.csv": PLAIN[:6].to_csv(index=False),
            "b.csv": PLAIN[6:].to_csv(index=False, header=False),
        }
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_ranking_is_the_same_in_any_form(data, form):
    assert list(arms_of(data, FORMS[form])[0].values()) == [LISTS]


@pytest.mark.parametrize(
    "path",
    [*(CASES / "arm-tool-formats").iterdir(), *(CASES / "arm-column-names").iterdir()],
    ids=lambda path: path.name,
)
def test_a_tools_file_equals_the_plain_one(data, path):
    plain = pd.read_csv(path.with_name("reference.csv"), dtype={"user": str})
    expected = plain.groupby("user")["item"].agg(list).to_dict()
    assert list(arms_of(data, path)[0].values()) == [expected]


@pytest.mark.parametrize("name", ["recs", "recs.zip"])
def test_all_the_parts_are_read(data, name):
    [lists] = arms_of(data, CASES / "arm-in-parts" / name)[0].values()
    assert [len(items) for items in lists.values()] == [10] * 10


def test_lenskits_algorithms_are_arms(data):
    arms, _ = arms_of(data, CASES / "arms-blended/recs.csv")
    assert len(arms) == 2 and arms["ItemItem"]["1"][:2] == [438, 256]
    assert {len(items) for lists in arms.values() for items in lists.values()} == {10}


def two(header, row):
    both = [
        *rows(lambda *cells: row("a", *cells)),
        *rows(lambda *cells: row("b", *cells), OTHER),
    ]
    return as_csv([header.split(","), *both] if header else both)


def files(name, header, row):
    return zipped(
        {
            name.format(arm): as_csv([header.split(","), *rows(row, lists)])
            for arm, lists in (("a", LISTS), ("b", OTHER))
        }
    )


SEVERAL = {
    "any name": two("fold,Verfahren,user,item,rank", lambda a, u, i, r, s: [u, a, u, i, r]),
    "scores alone": two("user,item,score,which", lambda a, u, i, r, s: [u, i, s, a]),
    "TREC's tags": two("", lambda a, u, i, r, s: [u, "Q0", i, r, s, a]),
    "another letter case": two(
        "arm,user,item,rank", lambda a, u, i, r, s: [f"{a.upper()}." if r == 2 else a, u, i, r]
    ),
    "an object for each": json.dumps({"a": LISTS, "b": OTHER}),
    "a file each": files("{}.csv", "user,item,score", lambda u, i, r, s: [u, i, s]),
    "Spark's partitions": files("algo={}/part-0.csv", "user,item,rank", lambda *c: c[:3]),
    "a list in each row": as_csv(
        [
            ["user", "model", "items"],
            *([u, arm, one[u]] for arm, one in (("a", LISTS), ("b", OTHER)) for u in one),
        ]
    ),
}


@pytest.mark.parametrize("form", SEVERAL)
def test_the_column_that_tells_lists_apart_names_the_arms(data, form):
    assert arms_of(data, SEVERAL[form])[0] == {"a": LISTS, "b": OTHER}


def test_two_columns_may_name_an_arm_together(data):
    text = two("algo,k,user,item,rank", lambda a, u, i, r, s: ["knn", 5 + (a == "b"), u, i, r])
    assert arms_of(data, text)[0] == {"knn 5": LISTS, "knn 6": OTHER}


def test_lists_that_nothing_tells_apart_are_refused(data):
    with pytest.raises(TraitscopeError, match="several lists for user '1'"):
        arms_of(data, two("user,item,rank,score", lambda a, u, i, r, s: [u, i, r, s]))


def test_tied_scores_and_unused_columns_are_noted(data):
    arms, notes = arms_of(data, table("user,item,score,shop", lambda u, i, r, s: [u, i, 1, "x"]))
    assert arms == {"": LISTS}
    assert "scores tie in 3 of 3 lists" in notes and "1 column not used: shop" in notes


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (table("wer,platz,was", lambda u, i, r, s: [u, r, i]), "'was' (524)"),
        (table("user,item,w", lambda u, i, r, s: [u, i, s], -1), "'w' (0.25)"),
        (table("user,item", lambda u, i, r, s: [u, i]), "'item' (524)"),
        (table("user,item,ref,rank", lambda u, i, r, s: [u, f"A {i}", i, r]), "'ref' (524)"),
        (table("user,item,distance", lambda u, i, r, s: [u, i, 1 - s], -1), "'distance' (0.75)"),
    ],
    ids=["no known name", "a score", "only an order", "the ids in another column", "a distance"],
)
def test_a_refusal_shows_the_columns_and_its_remedy_gives_the_ranking(data, text, shown):
    with pytest.raises(Fixable) as refusal:
        arms_of(data, text)
    [remedy] = refusal.value.advice.remedies
    assert shown in str(refusal.value)
    assert arms_of(data, text, columns=remedy.value)[0] == {"": LISTS}


def test_ids_that_a_spreadsheet_took_for_numbers_are_the_datasets(tmp_path):
    events = pd.DataFrame({"user": "1000", "item": ["0108", "0212", "1097"]})
    shop = import_log([events], tmp_path / "shop")
    text = "user;item;rank\n1.000;108;1\n1.000;1.097;2\n"
    reading = read(Upload("a.csv", text.encode()), "a.csv", rankings_kind(shop))
    assert rankings_in(reading, shop)[0][""].lists == {"1000": ["0108", "1097"]}


RATINGS = {"1": {"7": 4, "31": 2}, "2": {"7": 5, "9": 1}}
TRUTHS = {
    "other names": "Customer ID;Article ID;Stars\n1.0;7;4/5\n1.0;31;2/5\n2.0;7;5/5\n2.0;9;1/5\n",
    "no header": "1,7,4,881250949\n1,31,2,881250950\n2,7,5,881250951\n2,9,1,881250952\n",
    "TREC's judgements": "1 0 7 4\n1 0 31 2\n2 0 7 5\n2 0 9 1\n",
    "an object": json.dumps(RATINGS),
    "a matrix": "user,7,9,31,40\n1,4,,2,\n2,5,1,,\n",
}


@pytest.mark.parametrize("form", TRUTHS)
def test_real_ratings_are_the_same_in_any_form(data, form):
    reading = read(Upload("truth", TRUTHS[form].encode()), "truth", truth_kind(data))
    assert truth_in(reading, data)[0].ratings == RATINGS
