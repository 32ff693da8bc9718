from core.charts.sections import flattened
from core.experiments.psydybench.personas.population import seed_population
from core.experiments.psydybench.raters.references import reference_ratings
from core.experiments.psydybench.rating_files import score_ratings
from core.experiments.psydybench.shown import file_results, ratings_by_rater, rescored
from core.experiments.psydybench.spec import DynamicsSpec
from core.workspace.results import stored_results


def test_a_file_is_laid_out_like_a_run_under_either_scoring(workspace, quick):
    ratings = reference_ratings("white-noise", seed_population(10, 3))
    results = rescored(file_results(workspace, ratings, name="mine"), "published")
    assert results.summary.to_json() == score_ratings(ratings, scoring="published", name="mine")
    assert "mine" in results.about
    assert len(ratings_by_rater(results)["mine"]) == 30
    printed = flattened(results.sections(), lambda view: view.in_terminal)
    assert "Scorecard: mine" in [section.title for section in printed]


def test_scoring_a_run_again_gives_what_a_run_with_that_scoring_stores(workspace, quick):
    corrected = workspace.run(DynamicsSpec(personas=6, days=3))
    published = workspace.run(DynamicsSpec(personas=6, days=3, scoring="published"))
    again = rescored(stored_results(workspace, corrected.id), "published")
    assert again.summary.scores == published.summary["scores"] != corrected.summary["scores"]
