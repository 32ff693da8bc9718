import math
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.datasets.importing.mapping.film_titles import natural_title
from core.datasets.texts import mended, read_categories, tidy_text
from core.datasets.values.numbers import read_numbers
from core.datasets.values.scales import guess_scale, parse_scale, scale_warning
from core.datasets.values.times import Times
from core.domain import Scale, TraitscopeError

MOMENT = datetime(2020, 1, 31, 14, 30, tzinfo=UTC).timestamp()
MIDNIGHT = MOMENT - 14.5 * 3600


def times(*texts, order="", later=()):
    column = pa.array(texts)
    rescan = lambda: iter([column, pa.array(later, pa.string())])  # noqa: E731
    return Times("the column", column, order, rescan).read(column).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "1580481000", "1580481000000", "1580481000000000", "1.580481E+9", "1580481000,0",
        "2020-01-31T14:30:00Z", "2020-01-31 14:30", "2020-01-31T20:00:00+05:30",
        "2020-01-31T09:30:00-0500", "2020-01-31 14:30:00 UTC", "2020/01/31 14:30",
        "31.01.2020 14:30", "1/31/2020 2:30\u202fPM", "31 Jan 2020, 14:30", "31-Jan-20 14:30",
        "January 31st, 2020 at 2:30 pm", "Fri, 31 Jan 2020 14:30:00 GMT", "2020-01-31 09:30 EST",
        "Fri Jan 31 06:30:00 -0800 2020", "20200131143000", "43861.6041666667",
        "2020年1月31日 14:30",
    ],
)  # fmt: skip
def test_spellings_of_one_moment(text):
    assert times(text) == [MOMENT]


@pytest.mark.parametrize("text", ["20200131", "43861", "01 31, 2020", "Jan 31, 2020", "31/1/20"])
def test_spellings_of_one_day(text):
    assert times(text) == [MIDNIGHT]


@pytest.mark.parametrize("text", ["", "soon", "-5", "0", "31/02/2020", "14:30", "May 3", "inf"])
def test_what_is_no_time(text):
    assert math.isnan(times("1580481000", "1580481000", text)[2])


def test_ambiguous_dates_name_the_option_unless_any_row_tells():
    with pytest.raises(TraitscopeError, match=r"'03/04/2020'.*--dates day-first"):
        times("03/04/2020", "05/06/2020")
    assert times("03/04/2020", order="day-first") == times("2020-04-03")
    assert times("03/04/2020", later=["04/25/2020"]) == times("2020-03-04")
    assert times("03.04.2020") == times("2020-04-03")
    with pytest.raises(TraitscopeError, match="mix two orders"):
        times("13/01/2020", "01/13/2020")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("4,5", 4.5), ("1,204.50", 1204.5), ("1.204,50", 1204.5), ("1\u00a0204,5", 1204.5),
        ("$5.99", 5.99), ("5,99 €", 5.99), ("$5.99 - $7.00", 5.99), ("−2", -2), ("(2)", -2),
        ("4/5", 4), ("4.0 out of 5 stars", 4), ("★★★☆☆", 3), ("４", 4), ("Like", 1), ("false", 0),
        ("1,234,567", 1234567), ("0,125", 0.125),
    ],
)  # fmt: skip
def test_spellings_of_numbers(text, value):
    assert read_numbers(pa.array([text]), "", "", words=True).tolist() == [value]


def test_a_lone_comma_before_three_digits_is_ambiguous():
    with pytest.raises(TraitscopeError, match=r"'1,234'.*--decimal"):
        read_numbers(pa.array(["1,234"]), "", "price")
    assert read_numbers(pa.array(["1,234"]), ",", "")[0] == 1.234
    assert read_numbers(pa.array(["1,234", "9.99"]), "", "")[0] == 1234


@given(st.text("0123456789.,-+eE/: T$aZ²٣", max_size=14) | st.text(max_size=14))
def test_no_text_crashes_a_reader_or_becomes_infinite(text):
    assert not np.isinf(read_numbers(pa.array([text]), ".", "", words=True)).any()
    assert not np.isinf(times(text, order="day-first")).any()
    tidy = tidy_text(pa.array([text]), "title", lambda *_: None)[0].as_py()
    assert "\n" not in tidy


def test_markup_in_a_title_stays_but_a_review_loses_its_tags():
    texts = pa.array(["<b>Big</b><br />deal &amp;amp; 3 < 4"])
    assert tidy_text(texts, "title", lambda *_: None)[0].as_py() == "<b>Big</b><br />deal & 3 < 4"
    assert mended(texts, "review")[0].as_py() == "Big deal & 3 < 4"


@pytest.mark.parametrize(
    "text", ['["A", "B, C"]', "[['A', 'B, C'], ['A']]", "'A', 'B, C'", "A | B, C", "A > B, C"]
)
def test_spellings_of_categories(text):
    assert read_categories(pa.array([text]), "[|>]").to_pylist() == [["A", "B, C"]]


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([2, 4, 5], (1, 5, 1)), ([0.5, 3], (0.5, 5, 0.5)), ([0, 1], (0, 1, 1)),
        ([0, 7, 10], (0, 10, 1)), ([-9.95, 8.21], (-10, 10, 0)), ([20, 95], (0, 100, 1)),
    ],
)  # fmt: skip
def test_guessed_scales(values, scale):
    assert guess_scale(np.array(values, float)) == Scale(*scale)


def test_a_code_among_the_ratings_is_pointed_out():
    ratings = np.array([1, 2, 3, 4, 5] * 10 + [99], float)
    assert "--scale" in str(scale_warning(guess_scale(ratings), ratings))
    assert not scale_warning(Scale(1, 5), ratings[:-1])
    with pytest.raises(TraitscopeError, match="LOW:HIGH"):
        parse_scale("5:1")


def test_trailing_articles_move_to_the_front():
    assert natural_title("Matrix, The (1999)") == ("The Matrix", 1999)
    assert natural_title("Postman, The (Postino, Il) (1994)")[0] == "The Postman (Il Postino)"
