"""Which method is best, and is the gap real? Scores with intervals, against the references."""

from functools import partial

import streamlit as st

from components.common.text import header
from components.evaluate.details import runs_view, users_view
from components.evaluate.launcher import (
    choosable_methods,
    custom_run,
    run_bar,
    shared_fields,
    start_button,
)
from components.evaluate.one_person import own_ratings
from components.evaluate.results import (
    EvaluationResults,
    about,
    awaited,
    pick_run,
    progress,
    results_of,
    run_picker,
    show_results,
    tests_of,
)
from components.evaluate.scores import (
    gaps_view,
    ratings_view,
    scores_view,
    shows_both,
    shows_published,
    tables_view,
)
from components.evaluate.slices import slices_view
from components.shell import address, choices
from components.shell.router import route
from core.domain import Json, method_name
from core.experiments.evaluation.spec import PAPER_METHODS, EvaluationSpec
from core.runs.scoring.design import DEFAULT_METHODS
from core.runs.scoring.wording import name_of_test
from core.tasks import PAPER, SAMPLERS

_QUESTION = "Which method is best, and is the gap real?"
_VIEWS = {
    "scores": "Scores",
    "gaps": "Is the gap real?",
    "ratings": "Ratings",
    "slices": "Where it fails",
    "users": "By user",
    "tables": "Tables",
    "runs": "Two runs",
}


def render() -> None:
    chosen = choices.current()
    if chosen.dataset.one_person:
        own_ratings(chosen)
        return
    runs = chosen.workspace.runs.list("evaluate", chosen.dataset.fingerprint)
    run = pick_run(chosen, runs)
    methods = address.read_many("methods", choosable_methods(chosen), DEFAULT_METHODS)
    quick, paper = _presets(chosen, methods)

    if chosen.run and awaited(chosen, runs, run):
        header(_QUESTION, chosen.run.title)
        progress(runs, None)
        return
    header(_QUESTION, about(chosen, run))
    with run_bar():
        who = f"{', '.join(map(method_name, methods))}, " if "methods" in st.query_params else ""
        start_button(chosen, f"Quick run: {who}{quick.users} users", quick, "start-quick")
        whole = f"Paper's protocol: {len(paper.methods)} methods, {paper.users} users"
        start_button(chosen, whole, paper, "start-paper", False)
        custom_run(chosen, quick)
        run_picker(runs, run)
    progress(runs, run)
    show_results(results_of(chosen, run, quick), partial(_view, chosen))


def _presets(chosen: choices.Choices, methods: list[str]) -> tuple[EvaluationSpec, EvaluationSpec]:
    """On a paid engine, the paper's protocol has the release's 20 users and single probing."""
    paid = chosen.engine.paid or chosen.profile_engine.paid
    shared = shared_fields(chosen)
    paper: Json = shared | {"negatives": PAPER}
    if paid:
        paper["profile"] = chosen.settings.model_copy(update={"probing": "single"})
    return (
        EvaluationSpec(methods=tuple(methods), users=5 if paid else 20, **shared),
        EvaluationSpec(methods=PAPER_METHODS, users=20 if paid else 200, runs=5, **paper),
    )


def _view(chosen: choices.Choices, results: EvaluationResults) -> None:
    views = [name for name in _VIEWS if name != "ratings" or results.summary.ratings.methods]
    tests = tests_of(results)
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = address.view_switch("view", views, _VIEWS.__getitem__)
        usual = PAPER if PAPER in tests and shows_published() else None
        negatives = address.read("test", list(tests), usual, elsewhere=list(SAMPLERS))
        side_by_side = view in ("ratings", "tables") or (view == "scores" and shows_both(results))
        if len(tests) > 1 and not side_by_side:
            st.segmented_control(
                "Test",
                list(tests),
                format_func=name_of_test,
                required=True,
                label_visibility="collapsed",
                **address.bound("test", negatives),
            )
    test = tests[negatives]
    {
        "scores": partial(scores_view, results, test),
        "gaps": partial(gaps_view, test),
        "ratings": partial(ratings_view, test),
        "slices": partial(slices_view, chosen, results, test),
        "users": partial(users_view, test),
        "tables": partial(tables_view, results),
        "runs": partial(runs_view, chosen, test),
    }[view]()


if __name__ == "__main__":
    route()
