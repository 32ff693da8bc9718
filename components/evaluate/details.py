"""The evaluate page's views of a run's units: each user's score, and two runs side by side."""

import pandas as pd
import streamlit as st

from core.domain import Json, method_name
from core.experiments.evaluation.spec import EvaluationSpec
from core.recommenders.references import REFERENCES
from core.runs.scoring.comparing import (
    differences,
    gaps_sentence,
    run_gaps,
    user_scores,
    whose_gaps,
)
from core.runs.scoring.figures import MOST_DOTS, two_runs_figure, users_figure
from core.runs.scoring.scores import LOWER_IS_BETTER
from core.runs.scoring.tables import run_gap_table
from core.runs.scoring.verdict import headline_metric, ranked, unavailable
from core.runs.scoring.wording import entrant_name, metric_words, several_engines

from ..common.charts import show
from ..common.tables import table
from ..common.text import lead, plain
from ..shell import address
from ..shell.choices import Choices
from .opening import cells_of, open_decisions, opened_user_list, user_table
from .results import (
    EvaluationResults,
    metric_picker,
    read_metric,
    run_name,
    stored_results,
    tests_of,
)


def users_view(results: EvaluationResults) -> None:
    metric = read_metric(results.metrics, headline_metric(results.rows))
    every = results.made(("users",), lambda: user_scores(results.cells))
    scores = results.made(("users", metric), lambda: every[every["metric"] == metric])
    agents = results.made(("agents", metric), lambda: _agents(scores))
    lead(results.made(("range", metric), lambda: _range(results, agents, metric)))
    figure = results.made(("dots", metric), lambda: users_figure(scores, metric))
    picked = show(figure, "users", on_select="rerun", selection_mode="points")
    many = max(row.users for row in results.rows if row.metric == metric) > MOST_DOTS
    drawn = f" {MOST_DOTS:,} users are drawn for each method, evenly from its worst to its best."
    st.caption(
        "A dot is a user, and a grey line the median. Click a dot to open that user's decisions."
        + drawn * many
    )
    for point in picked.selection.points:
        user, method, engine = point["customdata"]
        [key] = (k for k in cells_of(results, metric) if (k.method, k.engine) == (method, engine))
        open_decisions(results, user, key, metric)
    metric_picker(results.metrics, metric)
    if listed := opened_user_list():
        with listed:
            user_table(results, metric)


def runs_view(chosen: Choices, results: EvaluationResults) -> None:
    runs = chosen.workspace.runs.list("evaluate")
    own = results.run.id if results.run else None
    others = {run.id: run for run in runs if run.done and not run.active and run.id != own}
    if not others:
        lead(
            "Comparing takes two stored runs. Start another, for instance with other negatives "
            "or on another engine, and it will appear here."
        )
        return
    alike = [run.id for run in others.values() if run.dataset == results.fingerprint]
    run = others[address.read("other", list(others), alike[0] if alike else None)]
    tests = tests_of(stored_results(chosen.workspace, run))
    other = tests.get(results.summary.negatives) or [*tests.values()][-1]
    shared = [row for row in results.rows if row.metric in other.metrics]
    metrics = list(dict.fromkeys(row.metric for row in shared))
    if not shared:
        lead("These two runs have no task in common.")
    else:
        metric = read_metric(metrics, headline_metric(shared))
        key, same = (run.id, run.revision, metric), run.dataset == results.fingerprint
        gaps = results.made(
            ("gaps to", *key), lambda: run_gaps(results.cells, other.cells, metric, same_data=same)
        )
        lead(gaps_sentence(gaps))
        if results.run:
            st.markdown(plain(differences(_settings(results), _settings(other))))
        name = f"Run {run.id}"
        figure = results.made(
            ("beside", *key), lambda: two_runs_figure(results.rows, other.rows, metric, name)
        )
        show(figure, "two-runs")
        forms = {r.summary.ndcg for r in (results, other)}
        caution = " The two runs define nDCG differently." if len(forms) > 1 else ""
        st.caption(plain(f"{name}: {other.about.rstrip('.')}.{caution}"))
    with st.container(horizontal=True):
        st.selectbox(
            "Other run",
            list(others),
            format_func=lambda key: f"{run_name(others[key])} · {others[key].dataset_name}",
            **address.bound("other", run.id, clears=("metric",)),
        )
        if shared:
            metric_picker(metrics, metric)
    if shared:
        st.caption(whose_gaps(gaps))
        frame = run_gap_table(gaps)
        # The caption says which test it is, and engines matter only where they differ.
        one_engine = all(gap.engine == gap.other_engine for gap in gaps)
        hidden = ("test", "other engine") if one_engine else ("test",)
        shown = [name for name in frame if name not in hidden]
        table(frame, "two-runs", height="content", column_order=shown)


def _settings(test: EvaluationResults) -> Json:
    """All that can differ between two runs' tests, as a person would name it."""
    assert test.run
    spec = EvaluationSpec.model_validate(test.run.spec)
    return spec.model_dump(mode="json", exclude={"fair_test"}) | {
        "dataset": test.dataset,
        "methods": [method_name(method) for method in spec.methods],
        "tasks": list(spec.tasks) or "all",
        "users": test.summary.cohort.users if test.summary.cohort else spec.users,
        "cohort": str(spec.cohort),
        "negatives": test.summary.negatives,
        "engines": [engine.name for engine in spec.engines],
        "profile_engine": spec.profile_engine and spec.profile_engine.name,
    }


def _agents(scores: pd.DataFrame) -> pd.DataFrame:
    """The scores of methods other than the references, if there are any."""
    agents = scores[~scores["method"].isin(list(REFERENCES))]
    return agents if len(agents) else scores


def _range(results: EvaluationResults, agents: pd.DataFrame, metric: str) -> str:
    drawn = set(agents["method"])
    best = next(row for row in ranked(results.rows, metric) if row.method in drawn)
    if best.users < 2:
        return unavailable(metric)
    own = agents[(agents["method"] == best.method) & (agents["engine"] == best.engine)]
    own = own.sort_values("score", ascending=metric in LOWER_IS_BETTER, kind="stable")
    easiest, hardest = own.iloc[0], own.iloc[-1]
    low, high = own["score"].quantile([0.25, 0.75])
    name = entrant_name(best, several_engines(results.rows))
    words = metric_words(metric)
    middle = words.claim.format(" to ".join(dict.fromkeys(map(words.number, (low, high)))))
    return (
        f"For the middle half of users, {name} {middle}. It plays user {easiest['user']} best "
        f"({words.number(easiest['score'])}) and user {hardest['user']} worst "
        f"({words.number(hardest['score'])})."
    )
