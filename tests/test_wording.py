import pytest

from core.domain.wording import count, first_sentence, how_large, listed, with_interval


def test_a_noun_agrees_with_its_count():
    assert count(1, "user") == "1 user"
    assert count(0, "user") == "0 users"
    assert count(1200, "pass") == "1,200 passes"
    assert count(2, "reply", "replies") == "2 replies"


def test_names_are_joined_as_in_a_sentence():
    assert listed([]) == ""
    assert listed(["a"]) == "a"
    assert listed(["a", "b", "c"], "or") == "a, b or c"
    assert listed("abcde", most=2) == "a, b and 3 more"


def test_an_interval_follows_its_value_if_there_is_one():
    assert with_interval(0.25, 0.22, 0.28) == "0.25 (0.22 to 0.28)"
    assert with_interval(0.25, None, None, ".0%") == "25%"
    said = with_interval("finds 43%", 0.4, 0.46, ".0%", "sentence")
    assert said == "finds 43% (95% interval 40% to 46%)"


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("It finds 0.5 of them. Then more.", "It finds 0.5 of them."),
        ("It picked “Mr. Smith”. 3 did not.", "It picked “Mr. Smith”."),
        ("One sentence, e.g. this one.", "One sentence, e.g. this one."),
    ],
)
def test_a_first_sentence_ends_at_a_stop_of_its_own(text, first):
    assert first_sentence(text) == (first, text.removeprefix(first).strip())


def test_a_gap_is_sized_by_the_score_that_it_is_from():
    sizes = [how_large(gap, 0.5) for gap in (0.02, -0.03, 0.1)]
    assert sizes == ["small", "moderate", "large"]
