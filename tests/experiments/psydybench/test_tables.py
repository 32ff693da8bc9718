import pandas as pd
import pytest

from core.domain import TraitscopeError
from core.experiments.psydybench.rating_files import score_ratings

pytestmark = pytest.mark.usefixtures("quick")

HEADER = "persona_id,day,work_engagement,team_trust\n"
ROWS = "a,1,4.5,3\na,2,5.125,4\nb,1,2,2\nb,2,3,2.5\n"


def scored(text, **options):
    return score_ratings(text.encode(), **options)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + (HEADER + ROWS).replace("\n", "\r\n"),
        (HEADER + ROWS).replace(",", ";").replace(".", ","),
        "My ratings\n\nPersona ID,Day,Work Engagement,Team trust\n" + ROWS,
        HEADER + "".join(reversed(ROWS.splitlines(keepends=True))),
    ],
)
def test_a_file_scores_the_same_however_it_was_saved(text):
    assert scored(text)["scores"] == scored(HEADER + ROWS)["scores"]


def test_exact_copies_of_rows_are_dropped_and_counted():
    summary = scored(HEADER + ROWS + "a,1,4.5,3\n")
    assert summary["scores"] == scored(HEADER + ROWS)["scores"]
    assert "dropped from the ratings: 1" in summary["raters"][0]["notes"][0]


def test_an_empty_cell_is_left_out_and_never_filled():
    [card] = scored(HEADER + ROWS + "b,3,NA,\n")["raters"]
    assert card["states"] == scored(HEADER + ROWS)["raters"][0]["states"]
    assert "2 of 10 ratings are empty" in card["notes"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROWS + "a,1,6,3\n", "different rows for persona a, day 1"),
        (HEADER + ROWS + "b,3,4,6\n", r"row 5 .*team_trust is '6', but its scale is 1 to 5"),
        (HEADER + ROWS + "b,3,high,2\n", "work_engagement is 'high', but it must be a number"),
        (HEADER + ROWS + "b,3,inf,2\n", "must be a number"),
        (HEADER + ROWS + "b,Monday,4,2\n", "day is 'Monday'"),
        (HEADER + ROWS + "b,2.5,4,2\n", "whole number"),
        (HEADER + ROWS + ",3,4,2\n", "persona_id is empty"),
        (HEADER + "a,1,,\n", "hold no number"),
        ("persona_id,day,mood\na,1,3\n", "no column for any state"),
        ("persona_id,work_engagement\na,3\n", "no column day"),
    ],
)
def test_bad_ratings_get_a_message_that_names_the_cause(text, message):
    with pytest.raises(TraitscopeError, match=message):
        scored(text)


def test_a_single_day_scores_levels_and_explains_the_rest(few):
    population, ratings = few
    summary = score_ratings(ratings[ratings["day"] == 1], population.personas)
    assert summary["scores"]["mean_abs_g"] is not None
    assert summary["scores"]["trait_dir_pct"] is not None
    assert summary["scores"]["variance_error"] is None
    assert "two or more days" in summary["unavailable"]["variance_error"]
    assert "cannot show change over time" in summary["verdict"]


def test_scores_whose_tables_are_missing_are_unavailable(few):
    summary = score_ratings(few[1])
    assert summary["scores"]["trait_rho"] is summary["scores"]["within_rho"] is None
    assert summary["unavailable"]["trait_rho"] == "needs the personas' traits"
    assert summary["unavailable"]["within_rho"] == "needs the daily indicators"
    assert summary["scores"]["variance_error"] is not None


def test_a_population_of_other_personas_is_refused_and_a_partial_one_is_noted(few):
    population, ratings = few
    strangers = pd.DataFrame({"persona_id": ["x"], "openness": [4]})
    with pytest.raises(TraitscopeError, match="None of the rated personas"):
        score_ratings(ratings, strangers)
    [card] = score_ratings(ratings, population.personas.head(35))["raters"]
    assert "lacks 5 of the 40" in card["notes"][0]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("scoring", ["corrected", "published"])
@pytest.mark.parametrize("rows", ["a,1,4,3\n", "a,1,4,3\na,2,5,3\n", "a,1,4,\nb,1,5,\n", ROWS])
def test_tiny_tables_claim_no_certainty(cli, tmp_path, rows, scoring):
    (tmp_path / "r.csv").write_text(HEADER + rows)
    result = cli("dynamics", "score", tmp_path / "r.csv", "--scoring", scoring)
    assert result.code == 0
    assert "unavailable: needs all four core states" in result.out
