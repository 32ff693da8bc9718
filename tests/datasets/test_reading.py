"""From bytes to a table of text: encodings, rejected rows, and files that span several blocks."""

import json

import pytest

from core.datasets.formats import decoding
from core.datasets.formats.files import from_bytes, from_path
from core.datasets.formats.opening import open_tables, read_table, read_text
from core.datasets.formats.table import Hints
from core.datasets.report import ImportReport, Tally
from core.domain import Fixable, TraitscopeError
from core.runs.cohort import UserList


def opened(source, **hints):
    files = from_bytes("log", source) if isinstance(source, bytes) else from_path(source)
    table = open_tables(files[0], Hints({"user", "item"}, **hints))[0]
    return table, Tally(ImportReport(), "events", "log")


def read(source, **hints):
    table, tally = opened(source.encode() if isinstance(source, str) else source, **hints)
    batches = table.batches(table.columns, tally)
    columns = ([cells.to_pylist() for cells in batch.values()] for batch in batches)
    return [row for batch in columns for row in zip(*batch, strict=True)], tally


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(decoding, "FIRST_BLOCK", 100)
    monkeypatch.setattr(decoding, "BLOCK", 100)


def test_a_first_accent_past_what_the_detector_reads_is_never_misread():
    text = "user,item\n" + f"u,{'plain ' * 200}\n" * 1_000 + "u,Crème\n"
    assert read(text.encode())[0][-1] == ("u", "Crème")
    with pytest.raises(TraitscopeError, match=r"log is not utf-8 .* set --encoding"):
        read(text.encode("cp1252"))
    assert read(text.encode("cp1252"), encoding="cp1252")[0][-1] == ("u", "Crème")


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("cp1251", "Последний поезд"),
        ("cp1250", "Człowiek z żelaza"),
        ("cp932", "千と千尋の神隠し～風の谷"),
    ],
)
def test_accents_after_many_plain_lines_decide_the_encoding(encoding, title):
    text = "user,item\n" + "u,The plain title\n" * 2_000 + f"u,{title}\n" * 3
    assert read(text.encode(encoding))[0][-1] == ("u", title)


def test_a_few_western_accents_are_not_taken_for_another_script():
    content = ("user,item\n" + "u0,Caffè\nu1,Tè verde\nu2,Così\n" * 3).encode("cp1252")
    assert [title for _, title in read(content)[0][:3]] == ["Caffè", "Tè verde", "Così"]


@pytest.mark.parametrize(
    ("encoding", "title"), [("cp1250", "Černý"), ("cp1254", "Çay Şeker Yoğurt"), ("gbk", "红楼梦")]
)
def test_too_few_accents_to_go_by_are_refused_with_each_reading(encoding, title):
    content = ("user,item\n" + f"u,{title}\n" * 3).encode(encoding)
    with pytest.raises(Fixable, match=r"too few accents .* set --encoding") as refusal:
        read(content)
    [right] = [remedy for remedy in refusal.value.advice.remedies if title in remedy.when]
    assert read(content, encoding=right.value)[0][0] == ("u", title)


def test_a_character_that_the_first_megabyte_cuts_in_two_is_still_utf_8():
    start = "user,item\nu,Tè\n" + f"u,{'plain ' * 200}\n" * 871 + "u,"
    title = "x" * (decoding.FIRST_BLOCK - len(start.encode()) - 1) + "è"
    assert read(f"{start}{title}\n")[0][-1] == ("u", title)


def test_a_guessed_encoding_shows_each_accent_and_can_be_overridden():
    content = "user,item\nu,Größe\nu,Niño\n".encode("cp1252")
    rows, tally = read(content)
    assert f"'Größe {rows[1][1]}'. If it is in another" in tally.report.remarks[0]
    rows, tally = read(content, encoding="cp1252")
    assert (rows[1][1], tally.report.remarks) == ("Niño", [])


def test_text_that_cannot_be_decoded_names_the_file_and_the_remedy(tmp_path):
    (path := tmp_path / "notes.txt").write_bytes("é".encode("utf-8-sig") + b"\xe9")
    with pytest.raises(TraitscopeError, match=r"notes.txt is not .* UTF-8\.$"):
        read_text(path)
    with pytest.raises(TraitscopeError, match=r"notes.txt is not utf-8 .* set --encoding"):
        read_text(path, "utf-8")


def test_a_guess_is_told_outside_an_import_too(caplog):
    read_table("title\nВойна и мир\n".encode("cp1251"), "new.csv")
    assert "new.csv was read as cp1251: 'Война и мир'" in caplog.text


def test_blocks_end_between_rows(small_blocks):
    rows = [(f"u{n}", f'A "{n}",\r\nand\r\nmore') for n in range(20)]
    text = "".join('{},"{}"\r\n'.format(user, item.replace('"', '""')) for user, item in rows)
    found, tally = read(f"user,item\r\n{text}")
    assert found == [(user, item.replace("\r", "")) for user, item in rows]
    assert tally.report.changes == []


def test_rejected_rows_are_counted_by_reason():
    rows, tally = read('user,item\nu,"a, b"\n# note\nu,"So" what\nv\nu,c,d\nu,"e, f"\n')
    assert rows == [("u", "a, b"), ("v", ""), ("u", "e, f")]
    assert [(c.action, c.count, c.example.split()[1]) for c in tally.report.changes] == [
        ("dropped", 1, "3"), ("dropped", 1, "4"), ("repaired", 1, "5"), ("dropped", 1, "6")
    ]  # fmt: skip


def test_a_quote_that_never_closes_takes_no_rows_with_it():
    rows, _ = read('user,item\n"u","a"\nu,"b\nu,c\nv\n')
    assert rows == [("u", "a"), ("u", '"b'), ("u", "c"), ("v", "")]


def test_quotes_escaped_by_a_backslash():
    assert read('user,item\nu,"a \\"b\\", c"\n')[0] == [("u", 'a "b", c')]


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
def test_lines_of_differing_length_arrive_whole(separator):
    lines = [["0", "5"], ["1", "5", "6", "7"], ["2", "8", "9", "4"], ["3", *"123456789"]]
    table, tally = opened("\n".join(map(separator.join, lines)).encode())
    assert table.ragged and not table.headed
    assert [row for batch in table.fields(tally) for row in batch.to_pylist()] == lines


def test_lines_of_numbered_ids_have_no_header():
    assert opened(b"u1 i3 i9\nu2 i4 i7 i8\n")[0].ragged


@pytest.mark.parametrize("names", [["11", "12"], ["Alien", "Heat"]])
def test_a_header_with_an_empty_corner(names):
    table, _ = opened(f"Ratings\n,{','.join(names)}\nu1,4,5\nu2,3,1\nu3,2,2\n".encode())
    assert table.columns[1:] == names


@pytest.mark.parametrize(
    "text", [",user_id\n0,5\n1,7\n", "members\n5.0\n7.0\n", "5, 7", '{"users": [5, 7]}']
)
def test_a_cohort_is_the_same_in_any_form(tmp_path, text):
    (path := tmp_path / "ids").write_text(text)
    assert UserList.read(path).users == ("5", "7")


def test_a_file_name_is_no_pattern_and_a_key_no_sql(tmp_path):
    (tmp_path / "a1'x.jsonl").write_text('{"user": "other"}\n')
    (path := tmp_path / "a[1]'*.jsonl").write_text('{"user": "u", "\\"\'{}$1": {"/~\'": 2}}\n')
    assert read(path)[0] == [("u", "2")]


def test_a_bad_line_after_many_good_ones_loses_and_repeats_nothing(tmp_path):
    lines = [json.dumps({"user": n, "item": "x" * 500}) for n in range(40_000)]
    lines[39_000:39_002] = ["oops", "{'User': 39001}"]
    (path := tmp_path / "log").write_text("\n".join(lines))
    table, tally = opened(path)
    users = [int(u) for batch in table.batches(["user"], tally) for u in batch["user"].to_pylist()]
    assert users == [n for n in range(40_000) if n != 39_000]
    assert tally.first_unreadable == "line 39001 has something other than a JSON object"


@pytest.mark.parametrize(
    "text",
    [
        "Ann Lee\nid|7\n",
        "user\nAnn Lee\nid|7",
        "Ann Lee,3\nid|7\n",
        "n;User ID\n1;Ann Lee\n2;id|7",
        '["Ann Lee", "id|7"]',
        "customer\nAnn Lee\nid|7\nTotal: 2",
    ],
)
def test_a_list_with_or_without_a_heading(tmp_path, text):
    (path := tmp_path / "ids.txt").write_text(text, "utf-16")
    assert UserList.read(path).users == ("Ann Lee", "id|7")
