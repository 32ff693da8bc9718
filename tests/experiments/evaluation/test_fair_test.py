import pytest

from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.evaluation.two_runs import differences
from core.runs.scoring.fair_test import split_tests
from core.runs.scoring.results import EvaluationSummary, PairedTest, Score
from core.runs.scoring.verdict import verdict
from tests.doubles.agents import carry_out, job_for
from tests.laid_out import printed_sections


def summary_of(dataset, **given):
    spec = EvaluationSpec(methods=["none"], users=3, runs=1, **given)
    return carry_out(job_for(spec, dataset))[0]


@pytest.fixture(scope="module")
def both(small):
    return summary_of(small, fair_test=True)


def test_each_test_of_a_run_is_what_it_would_be_alone(both, small):
    for test in split_tests(both).values():
        alone = summary_of(small, negatives=test.negatives)
        assert (test.results, test.pairs) == (alone.results, alone.pairs)
        assert any("fair test" in note for note in alone.notes) == (test.negatives == "uniform")


def test_the_verdict_and_the_report_lead_with_the_fair_test(both):
    assert both.verdict.startswith("In the fair test") and "In the paper's test" in both.verdict
    titles = [section.title for section in printed_sections(EvaluationSpec(), both, ["Scores"])]
    assert "both tests" in titles[0]
    assert [title for title in titles if title.startswith("Table 1")] == [
        "Table 1: pick what they chose (fair test)",
        "Table 1: pick what they chose (paper's test)",
    ]


def test_a_reference_that_leads_is_said_to():
    shared = {"engine": "e", "metric": "overlap@3:10", "users": 50}
    rows = [
        Score(method=method, mean=mean, low=mean - 0.03, high=mean + 0.03, **shared)
        for method, mean in (("apg", 0.6), ("popularity", 0.7))
    ]
    gap = {"gap": 0.1, "low": 0.05, "high": 0.15, "p": 0.001, "real": True, "needed": None}
    pair = PairedTest(method="popularity", other="apg", other_engine="e", **gap, **shared)
    assert verdict(EvaluationSummary(results=rows, pairs=[pair])) == (
        "APG4RecSim finds 60% of what people really chose next (95% interval 57% to 63%); "
        "guessing finds 30%. The reference “Most popular” does better, by a moderate gap: it finds "
        "70%."
    )
    rows.append(Score(method="chance", mean=0.24, low=0.2, high=0.3, **shared))
    said = verdict(EvaluationSummary(results=rows))
    assert "guessing finds 30%." in said and "24%" not in said  # one meaning of guessing


def test_two_runs_say_what_differs():
    one = {"users": 20, "seed": 0, "profile": {"window": 15}}
    assert differences(one, one) == "The runs have the same settings."
    assert differences(one, one | {"seed": 1, "profile": {"window": 5}}) == (
        "The runs differ in seed (0 here; 1 there) and profile window (15 here; 5 there)."
    )
