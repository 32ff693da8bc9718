import csv
from dataclasses import replace

import pytest

from benchmarks.reading import WORDINGS, outcome
from core.reading import STRENGTHS, Statement, negate, worded


def film_rows(name):
    with (WORDINGS / name).open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["dataset"] == "movielens-small"]


ROWS = film_rows("development.csv")


def test_idioms_are_mostly_read_and_never_inverted(films):
    rows = film_rows("idioms.csv")
    found = [outcome(films, r["text"], r["subject"], r["expected"]) for r in rows]
    assert "inverted" not in found
    assert found.count("right") > 0.9 * len(rows)


def test_a_direction_crosses_no_comma_that_it_should_not(films):
    for row in film_rows("lists.csv"):
        found = outcome(films, row["text"], row["subject"], row["expected"])
        assert found == "right" or (found == "unsure" and films.read(row["text"]).doubt), row


@pytest.mark.parametrize(
    "text",
    [
        "wants more comedy and less horror",
        "less horror and more comedy",
        "loves comedy, horror not so much",
        "no horror, only comedy",
        "comedy yes, horror no",
        "never horror, always comedy",
        "doesn't watch horror, mostly comedies",
    ],
)
def test_each_side_of_a_contrast_keeps_its_direction(films, text):
    assert outcome(films, text, "Comedy", "for") == "right"
    assert outcome(films, text, "Horror", "against") == "right"


def test_a_closed_list_shares_its_direction(films):
    reading = films.read("Doesn't like horror, romance or westerns")
    assert [taste.affinity < 0 for taste in reading.tastes] == [True] * 3


def test_a_made_up_word_is_no_liking(films):
    reading = films.read("blorp")
    assert (reading.tastes, worded(reading.statements)) == ((), "")


def test_every_development_wording_is_read_rightly(films):
    outcomes = {r["text"]: outcome(films, r["text"], r["subject"], r["expected"]) for r in ROWS}
    assert {text: found for text, found in outcomes.items() if found != "right"} == {}


def test_negating_a_wording_turns_it(films):
    opposite = {"for": "against", "against": "for"}
    firsts = {row["text"]: row for row in reversed(ROWS) if row["expected"] in opposite}
    unturned = {
        text: negate(text)
        for text, row in firsts.items()
        if outcome(films, negate(text), row["subject"], opposite[row["expected"]]) != "right"
    }
    assert unturned == {}


@pytest.mark.parametrize(
    ("text", "subject", "expected", "found"),
    [
        ("Loves horror", "Horror", "against", "inverted"),
        ("Loves horror", "Horror", "unsure", "inverted"),
        ("Loves horror", "Comedy", "for", "missed"),
        ("Frobnicates horror", "Horror", "for", "unsure"),
        ("Won't pay more than $10", "price", "at most 10", "right"),
        ("Won't pay more than $10", "price", "at most 20", "missed"),
        ("Won't pay more than $10", "price", "at least 10", "inverted"),
        ("Her budget is twenty dollars", "price", "at most 20", "right"),
        ("Never gives more than 3 stars", "own ratings", "at least 3", "inverted"),
    ],
)
def test_the_benchmark_tells_outcomes_apart(films, text, subject, expected, found):
    assert outcome(films, text, subject, expected) == found


def test_an_unsure_reading_does_nothing_and_says_so(films):
    reading = films.read("Used to love horror")
    assert (reading.tastes, reading.direction, reading.understood) == ((), 0, False)
    assert reading.doubt == "Cannot tell whether it is for or against Horror."
    assert reading.statements == (Statement(0, "clear", "Horror"),)


def test_the_clear_part_of_a_trait_is_kept(films):
    reading = films.read("Loves comedy, but frobnicates horror")
    assert [taste.subject.label for taste in reading.tastes] == ["Comedy"]
    assert "Horror" in reading.doubt
    assert not reading.understood


def test_a_bare_subject_is_used_but_not_called_understood(films):
    assert films.read("Horror").tastes
    assert not films.read("Horror").understood
    assert films.read("Likes horror").understood


def test_a_style_follows_its_words_where_its_figures_disagree(films):
    reading = films.read("A harsh rater: averages 4.2, 0.4 above the crowd")
    assert (reading.style.generosity, reading.style.usual, reading.style.offset) == (-1, None, None)
    assert "disagree" in reading.doubt
    assert films.read("A generous rater: averages 4.2, 0.4 above the crowd").understood


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("strength", STRENGTHS)
@pytest.mark.parametrize(
    "text",
    [
        "Has gone off comedies",
        "Won't pay more than $10",
        "Skips anything under 3.5 stars",
        "Drawn to items like “Fargo”",
        "Rarely picks titles with “Love”",
        "Often picks releases from the 1990s",
    ],
)
def test_a_correction_reads_back_with_the_same_subject(films, text, direction, strength):
    before = films.read(text)
    corrected = replace(before.statements[0], direction=direction, strength=strength)
    after = films.read(worded([corrected]))
    assert [(s.direction, s.strength) for s in after.statements] == [(direction, strength)]
    assert [t.subject for t in after.tastes] == [t.subject for t in before.tastes]
