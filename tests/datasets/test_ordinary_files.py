"""However the log is saved, it is the same dataset."""

import csv
import gzip
import io
import json
import unicodedata
from datetime import UTC, datetime

import pandas as pd
import pytest

from core.datasets import Upload, import_log, read_table
from core.domain import Item, Scale, TraitscopeError
from tests.datasets.logs import HEADER, ROWS, as_csv, changed, counted, events_of, item, zipped

CLEAN = as_csv()
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def dated(spell):
    return as_csv(changed("date", lambda t: spell(datetime.fromisoformat(t).replace(tzinfo=UTC))))


def typed():
    frame = pd.DataFrame(RECORDS).astype({"rating": float, "price": float})
    return frame.assign(date=pd.to_datetime(frame["date"]))


def saved(write):
    content = io.BytesIO()
    write(content)
    return content.getvalue()


def two_sheets(content):
    with pd.ExcelWriter(content) as book:
        pd.DataFrame({"Notes": ["Exported on Monday"]}).to_excel(book, sheet_name="About")
        typed()[HEADER[:4]].to_excel(book, sheet_name="Log", index=False, startrow=2, startcol=1)
        items = typed()[["item_id", *HEADER[4:]]].drop_duplicates()
        items.to_excel(book, sheet_name="Films", index=False)


def decimal_commas():
    prices = {"1204.5": "1.204,50 €", "9.99": "9,99 €", "15": "15 €", "2500": "2.500 €"}
    rows = [[*r[:2], r[2].replace(".", ","), *r[3:6], prices[r[6]]] for r in ROWS]
    return as_csv([HEADER, *rows], delimiter=";")


VARIANTS = {
    "tabs": lambda: as_csv(delimiter="\t"),
    "declared separator": lambda: "sep=;\n" + as_csv(delimiter=";"),
    "quotes and CRLF": lambda: as_csv(quoting=csv.QUOTE_ALL, lineterminator="\r\n"),
    "old Mac line ends": lambda: CLEAN.replace("\n", "\r").rstrip(),
    "byte-order mark": lambda: CLEAN.encode("utf-8-sig"),
    "UTF-16": lambda: as_csv(delimiter="\t").encode("utf-16"),
    "UTF-16 unmarked": lambda: f"Export of the ratings\n{CLEAN}".encode("utf-16-le"),
    "Windows-1252": lambda: CLEAN.encode("cp1252"),
    "decomposed accents": lambda: unicodedata.normalize("NFD", CLEAN),
    "header spelling": lambda: as_csv(
        [[" User ID", "itemId ", "Rating (1-5)", "DATE", "Movie Title", "Genre", "Price"], *ROWS]
    ),
    "titles, blanks and a total": lambda: (
        "Export, May\n# by: shop\n\n" + CLEAN.replace("\nNA", "\n\n,,,,,,\nNA", 1) + "Total,,15.5"
    ),
    "the header twice": lambda: as_csv([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "other order and demographics": lambda: as_csv(
        [["gender", "age", *HEADER[::-1]], *(["f", "31", *row[::-1]] for row in ROWS[::-1])]
    ),
    "R's row names": lambda: as_csv([HEADER, *([n, *row] for n, row in enumerate(ROWS, 1))]),
    "decimal commas": decimal_commas,
    "a category in another case": lambda: CLEAN.replace("Crime|Drama", "Crime|drama."),
    "seconds": lambda: dated(lambda t: int(t.timestamp())),
    "milliseconds": lambda: dated(lambda t: int(t.timestamp()) * 1000),
    "day first": lambda: dated(lambda t: f"{t:%d/%m/%Y %H:%M}"),
    "month first": lambda: dated(lambda t: f"{t:%m/%d/%y %I:%M %p}"),
    "date and time apart": lambda: as_csv(
        [[*HEADER, "time"], *([*r[:3], r[3][:10], *r[4:], r[3][11:]] for r in ROWS)]
    ),
    "JSON Lines": lambda: "\n".join(
        json.dumps(r | {"genres": r["genres"].split("|")}) for r in RECORDS
    ),
    "JSON array": lambda: json.dumps(RECORDS, indent=2),
    "JSON wrapped": lambda: json.dumps({"data": RECORDS}),
    "Python literals": lambda: "".join(f"{record!r}\n" for record in RECORDS),
    "Parquet": lambda: saved(typed().to_parquet),
    "Excel": lambda: saved(two_sheets),
    "DataFrame": lambda: typed().set_index("user_id"),
    "gzip": lambda: gzip.compress(CLEAN.encode()),
    "zip": lambda: zipped({"a/log.csv": CLEAN, "a/README.txt": "Hi", "__MACOSX/._log.csv": "\0"}),
    "in parts": lambda: {
        "a.csv": as_csv([HEADER, *ROWS[:2]]),
        "b.csv": as_csv([HEADER, *ROWS[2:]]),
    },
    "fields in three tables": lambda: {
        "log.csv": typed()[[*HEADER[:4], "price"]].to_csv(index=False),
        "titles.csv": typed()[["item_id", "title"]].to_csv(index=False).replace("item_id", "id"),
        "genres.csv": typed()[["item_id", "genres"]].to_csv(index=False),
    },
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return import_log([Upload("log.csv", CLEAN.encode())], tmp_path_factory.mktemp("clean") / "d")


def test_the_clean_file_is_read_as_written_and_without_warnings(clean):
    first = events_of(clean, "u1")[0]
    assert first.item == Item("007", "Café Noir", ("Crime", "Drama"), None, "", 1204.5, "", 4.5, 1)
    assert (first.rating, first.time) == (4.5, 1579082400)
    assert [event.item.id for event in events_of(clean, "NA")] == ["13", "12", "14"]
    assert clean.scale == Scale(1, 5, 0.5)
    assert clean.report.warnings == []


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_same_dataset(load, clean, variant):
    assert load(VARIANTS[variant]()).fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("cp1251", ["Война и мир", "Преступление и наказание", "Мастер и Маргарита"]),
        ("shift_jis", ["千と千尋の神隠し", "となりのトトロ", "風の谷のナウシカ"]),
        ("cp1252", ["L’été", "La règle du jeu", "À bout de souffle"]),
        ("cp1250", ["Człowiek z żelaza", "Popiół i diament", "Ziemia obiecana"]),
    ],
)
def test_an_older_encoding_is_recognised_and_named(load, encoding, titles):
    rows = [["user", "item", "title"], *(["u", n, title] for n, title in enumerate(titles))]
    dataset = load(as_csv(rows).encode(encoding))
    assert [event.item.title for event in events_of(dataset, "u")] == titles
    assert "--encoding" in dataset.report.remarks[0]


def test_a_stray_quote_swallows_no_rows(load):
    dataset = load(
        'user\titem\ttitle\nu\t1\t"Weird Al\nu\t2\tPlain\nu\t3\tA 12"\nu\t4\t"So" what\n'
    )
    titles = [event.item.title for event in events_of(dataset, "u")]
    assert titles == ['"Weird Al', "Plain", 'A 12"', '"So" what']


def test_every_change_is_counted_with_an_example(load):
    dataset = load(
        "user,item,rating,time,title,age\n"
        "u,1,4,1600000001,Tom &amp; Jerry,31\n"
        "u,1,5,1600000002,Tom &amp; Jerry,31\n"
        "u,2,good,1600000003,B,31\n"
        "u,3,2,never,C,31\n"
        ",4,2,1600000004,D,31\n"
        "u,5,2,1600000005,E,31,surplus\n"
        "u,6,3,1600000006\n"
    )
    reasons = [
        "same user and item",
        "not a number",
        "time that is",
        "no user",
        "more cells",
        "too few",
    ]
    assert [counted(dataset, words) for words in reasons] == [1] * 6
    assert [(e.item.id, e.rating) for e in events_of(dataset, "u")] == [
        ("3", 2), ("1", 5), ("2", None), ("6", 3)
    ]  # fmt: skip
    assert item(dataset, "1").title == "Tom & Jerry"
    warnings = " ".join(dataset.report.warnings)
    assert "'good'" in warnings and "line 7" in warnings and "31" not in warnings


def test_without_times_or_ratings_file_order_is_used_and_said(load):
    dataset = load("user,item\nu,9\nu,2\nu,5\n")
    assert [event.item.id for event in events_of(dataset, "u")] == ["9", "2", "5"]
    assert dataset.scale is None and not dataset.has_times
    assert "file order" in dataset.report.remarks[0] and "unavailable" in dataset.report.remarks[1]


def test_small_numbers_give_an_order_but_no_dates(load):
    dataset = load("user,item,time\nu,a,3\nu,b,0\nu,c,1\n")
    assert [(e.item.id, e.time) for e in events_of(dataset, "u")] == [
        ("b", None),
        ("c", None),
        ("a", None),
    ]


def test_a_column_that_differs_within_an_item_is_not_an_item_field(load):
    rows = [[f"u{n // 3}", n % 3, f"Headline {n}"] for n in range(9)]
    text = as_csv([["user", "item", "title"], *rows])
    assert "title" not in load(text).fields
    assert "title" in load(text, columns={"title": "title"}).fields


def test_columns_can_be_named_or_left_out(load):
    text = "Bericht\nwer;was;punkte;time\nu;a;7;1\nu;b;10;0\nu;c;2;2\n"
    with pytest.raises(TraitscopeError, match=r"--columns user=wer,item=was,rating=punkte"):
        load(text)
    dataset = load(text, columns={"user": "WER", "item": "was", "rating": "punkte", "time": None})
    assert [event.rating for event in events_of(dataset, "u")] == [7, 10, 2]
    assert dataset.scale == Scale(1, 10, 1)


def test_a_file_without_a_header_is_taken_in_the_usual_order_and_says_so(load):
    text = "u1,a,4,1600000000\nu1,b,2,1600000001\n"
    dataset = load(text)
    assert [event.rating for event in events_of(dataset, "u1")] == [4, 2]
    assert "user=1, item=2, rating=3, time=4" in dataset.report.remarks[0]
    assert load(text, columns={"user": "2", "item": "1"}).n_users == 2


def test_read_table_gives_text_under_tidy_names():
    frame = read_table("My export\n\nUser ID;Mean Score\n007;4,5\n\nNA;\n".encode("utf-16"))
    assert frame.to_dict("list") == {"user_id": ["007", "NA"], "mean_score": ["4,5", ""]}
    with pytest.raises(TraitscopeError, match="line 3 has more cells"):
        read_table(b"user,text\n1,a\n2,b,c\n", expect=("user", "text"))
