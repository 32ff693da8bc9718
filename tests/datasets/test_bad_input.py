import gzip
import io
import random

import openpyxl
import pandas as pd
import pytest

from core.datasets.formats import limits
from core.domain import TraitscopeError
from tests.datasets.logs import as_csv, counted, zipped

CLEAN = as_csv()
RECORD = '{"user": "u", "item": "a"}\n'


def far_cell():
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["user", "item"])
    book.active["XFD1048576"] = "x"
    book.save(content)
    return content.getvalue()


def altered(content):
    return content[:-6] + bytes([content[-6] ^ 1]) + content[-5:]


REFUSED = {
    "empty": (lambda: b"", "is empty"),
    "blank": (lambda: " \n\n", "is empty"),
    "header only": (lambda: "user,item\n", "no events"),
    "empty array": (lambda: "[]", "no records"),
    "binary": (lambda: random.Random(0).randbytes(4000), "binary"),
    "web page": (lambda: "<!DOCTYPE html><p>Not found", "web page"),
    "prose": (lambda: "Dear all,\nhere is the log.\n", "--columns"),
    "cut in a row": (lambda: CLEAN[:-30], "truncated"),
    "cut in a quote": (lambda: 'user,item,review\nu,a,"So go', "truncated"),
    "cut JSON Lines": (lambda: RECORD * 3 + RECORD[:12], "truncated"),
    "cut JSON array": (lambda: f"[{RECORD.strip()},{RECORD[:12]}", "truncated"),
    "cut gzip": (lambda: gzip.compress(CLEAN.encode())[:-20], "truncated"),
    "altered gzip": (lambda: altered(gzip.compress(CLEAN.encode())), "damaged"),
    "cut zip": (lambda: zipped({"log.csv": CLEAN})[:-30], "truncated"),
    "cut Parquet": (lambda: pd.DataFrame({"user": [1]}).to_parquet()[:-9], "truncated"),
    "zip in a zip": (lambda: zipped({"a.zip": zipped({"log.csv": CLEAN})}), "inside an archive"),
    "escaping zip": (lambda: zipped({"../log.csv": CLEAN}), "outside the archive"),
    "zip bomb": (lambda: zipped({"log.csv": "user,item\n" + "u,a\n" * 9_000_000}), "expands"),
    "far-off cell": (far_cell, "XFD1048576"),
    "endless id": (lambda: "user,item\nu," + "a" * 300, "limit is 256"),
    "deep JSON": (lambda: "[" * 100_000 + "]" * 100_000, "no records"),
    "a matrix": (lambda: ",".join(f"i{n}" for n in range(11_000)) + "\n", "11,000 columns"),
    "unquoted commas": (lambda: "user,item,rating\nu,a,4,5\nu,b,3,5\nu,c,3\n", "Most rows"),
    "words for ratings": (lambda: "user,item,rating\nu,a,PG\nu,b,R\n", "rating=none"),
    "foreign items": (
        lambda: {"a.csv": "user,item\nu,a\n", "b.csv": "item,title\nz,Z\n"},
        "none of",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals_name_the_cause(load, case):
    make, words = REFUSED[case]
    with pytest.raises(TraitscopeError, match=words):
        load(make())


def test_a_gzip_bomb_is_stopped_as_it_expands(load, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_GRACE", 10_000)
    with pytest.raises(TraitscopeError, match="expands"):
        load(gzip.compress(b"user,item\n" + b"u,a\n" * 200_000))


def test_a_line_past_the_limit(load, monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", 1_500_000)
    with pytest.raises(TraitscopeError, match="more than the limit"):
        load("user,item\nu," + "a" * 3_000_000)


def test_a_log_past_the_limit_of_events(load, monkeypatch):
    monkeypatch.setattr(limits, "EVENTS", 4)
    with pytest.raises(TraitscopeError, match="limit of 4 events"):
        load(CLEAN)


def test_python_literals_are_never_evaluated(load, tmp_path):
    call = f"{{'user': 'u', 'item': open({str(tmp_path / 'made')!r}, 'w').name}}\n"
    dataset = load(RECORD + call + "{'user': 'u', 'item': 'b'}\n" + "oops\n" + RECORD)
    assert not (tmp_path / "made").exists()
    assert dataset.n_events == 2 and counted(dataset, "other than a JSON object") == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"columns": {"categories": "gender"}}, "demographics are never imported"),
        ({"columns": {"user": "nobody"}}, "no column 'nobody'"),
        ({"columns": {"colour": "item"}}, "Unknown role"),
        ({"columns": {"user": "item", "item": "item"}}, "both the user and the item"),
        ({"encoding": "rot13"}, "Unknown encoding"),
        ({"separator": "ab"}, "can't be a separator"),
        ({"min_user_events": 5}, "No events are left"),
        ({"sample_users": 0}, "at least 1"),
    ],
)
def test_options_that_cannot_work(load, options, words):
    with pytest.raises(TraitscopeError, match=words):
        load("user,item,gender\nu,a,f\n", **options)
