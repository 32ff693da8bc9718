"""`traitscope evaluate` and `traitscope study`."""

from typing import Annotated, Any

import typer
from pydantic import Field

from ...datasets import Dataset
from ...domain import Json, Result, TraitscopeError, choose, method_name
from ...experiments.evaluation.one_person import error_table
from ...experiments.evaluation.spec import EvaluationSpec
from ...experiments.studies.designs import STUDIES
from ...experiments.studies.spec import StudySpec
from ...recommenders.references import REFERENCE_ENGINE
from ...runs.cohort import Rule, UserList, read_cohort
from ...runs.methods.own_methods import add_profile_file, is_file, is_function, load_function
from ...runs.scoring.results import EvaluationSummary, Score
from ...runs.scoring.tables import score_table, tables_by_test
from ...tasks import NDCG_FORMS
from ...workspace import Run, Workspace
from .. import options as o
from ..option_groups import (
    ENGINES,
    PROFILE,
    SPENDING,
    Group,
    server_from,
    settings_from,
    spending_from,
    taking,
)
from ..output import note, print_json, print_table, say
from ..running import carry_out, conclude, run_fields

_STUDY_NAMES = (*STUDIES, "variability")
_METHODS_HELP = (
    "Comma-separated: none, recent, recagent, agent4rec, semantic, unmapped, apg, audited, "
    "swapped, position-biased, a stored set, a CSV or JSON Lines file, or module:function. "
    "chance, popularity and item-knn are always reported."
)

Users = Annotated[
    int | None, typer.Option(min=1, help="Users to draw.", show_default="20, or all in a file")
]
Runs = Annotated[
    int | None, typer.Option(min=1, max=100, help="Draws of each instance.", show_default="5")
]
Negatives = Annotated[
    str | None,
    typer.Option(
        help="contemporary (the fair test), uniform (the paper's test), popular, niche or matched.",
        show_default="contemporary",
    ),
]
FairTest = Annotated[
    bool | None,
    typer.Option(
        "--fair-test/--no-fair-test",
        help="Give both the fair test, which leads, and the paper's (or that of --negatives).",
        show_default="only in the popularity study",
    ),
]
Cohort = Annotated[
    str,
    typer.Option(
        help="Draw from those qualified for the tasks, everyone, a file of ids, or segment:RUN:ID."
    ),
]
Ndcg = Annotated[str, typer.Option(help="standard, or release (ranks 1 and 2 score alike).")]
Rebuild = Annotated[bool, typer.Option("--rebuild", help="Build new profiles for every run.")]
ProfileSeed = Annotated[
    int | None,
    typer.Option(
        help="Seeds the profiles alone.", show_default="--seed", rich_help_panel="Profile"
    ),
]
_DESIGN: Group = {
    "users": (Users, None),
    "runs": (Runs, None),
    "negatives": (Negatives, None),
    "fair_test": (FairTest, None),
    "cohort": (Cohort, "qualified"),
    "ndcg": (Ndcg, "standard"),
    "rebuild": (Rebuild, False),
    "dataset": (o.DatasetName, o.DEFAULT_DATASET),
    "profile_seed": (ProfileSeed, None),
    "as_json": (o.AsJson, False),
}


@taking(_DESIGN, ENGINES, PROFILE, SPENDING)
def evaluate(
    methods: Annotated[
        str | None, typer.Option(help=_METHODS_HELP, show_default="none,semantic,apg")
    ] = None,
    tasks: Annotated[
        str | None,
        typer.Option(help="From discrimination, ranking, rating.", show_default="all that apply"),
    ] = None,
    **given: Any,
) -> None:
    """Score methods against held-out events, with intervals and paired tests."""
    chosen = {} if tasks is None else {"tasks": _some("--tasks", tasks)}
    _run(EvaluationSpec, chosen, methods, given)


@taking(_DESIGN, ENGINES, PROFILE, SPENDING)
def study(
    name: Annotated[str, typer.Argument(help=f"{', '.join(_STUDY_NAMES)}.", metavar="NAME")],
    methods: Annotated[
        str | None, typer.Option(help=_METHODS_HELP, show_default="the study's own")
    ] = None,
    **given: Any,
) -> None:
    """Vary one thing, such as position, popularity or history length, and see what it does."""
    choose("study", name, _STUDY_NAMES)
    if given["fair_test"] is not None and name != "popularity":
        raise TraitscopeError(
            "--fair-test does not apply to this study. Where it has a choice of negatives, the "
            "fair test is the default, and --negatives uniform is the paper's test."
        )
    if name == "variability":
        from ...experiments.variability.spec import VariabilitySpec

        _run(VariabilitySpec, {}, methods, given)
    else:
        _run(StudySpec, {"study": name}, methods, given)


def cohort_from(given: str) -> Rule | UserList:
    """What `--cohort` names."""
    if not given.startswith("segment:"):
        return read_cohort(given)
    from ...experiments.segments.stored import segment_cohort

    return segment_cohort(Workspace(), given)


def _run(kind: Any, chosen: Json, methods: str | None, given: Json) -> None:
    """Build a spec of this kind from the command's options, then run it and print its results."""
    choose("nDCG form", given["ndcg"], NDCG_FORMS)
    given = given | {"cohort": cohort_from(given["cohort"])}
    for name in ("users", "runs", "negatives", "fair_test", "cohort", "ndcg", "rebuild"):
        if given[name] != _DESIGN[name][1]:
            if name not in kind.model_fields:
                raise TraitscopeError(f"--{name} does not apply to this study.")
            chosen[name] = given[name]
    engines, builder = o.engine_specs(given["engine"], given["profile_engine"], *server_from(given))
    seed = given["seed"] if given["profile_seed"] is None else given["profile_seed"]
    profile = settings_from(given | {"seed": seed})
    workspace = Workspace()
    data = workspace.datasets.open(given["dataset"])
    if methods is not None:
        listed = _some("--methods", methods)
        chosen["methods"] = tuple(loaded_method(workspace, data, method) for method in listed)
    spec = kind(
        **chosen, seed=given["seed"], engines=engines, profile_engine=builder, profile=profile
    )
    run = carry_out(workspace, spec, data, spending_from(given), given["as_json"])
    if given["as_json"]:
        print_json({"results": []} | run.summary | run_fields(run))
    else:
        print_results(run)
    conclude(run)


def _some(option: str, listed: str) -> tuple[str, ...]:
    if not o.names(listed):
        raise TraitscopeError(f"{option} needs at least one name.")
    return o.names(listed)


def loaded_method(workspace: Workspace, dataset: Dataset, method: str) -> str:
    """The name that the run knows a method by, once its function or file is loaded."""
    if method in workspace.profiles.set_names(dataset.fingerprint):
        return method
    if is_function(method):
        return load_function(method)
    if is_file(method):
        with workspace.db.write():
            return add_profile_file(workspace.context(dataset), method, note)
    return method


class _Printed(Result):
    """What the summaries of evaluations and of all studies, variability too, have in common."""

    study: str = ""
    verdict: str = ""
    results: list[Score] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)


def print_results(run: Run) -> None:
    """An evaluation's or a study's tables, notes and verdict."""
    summary = _Printed.model_validate(run.summary)
    engines = dict.fromkeys(row.engine for row in summary.results if row.engine != REFERENCE_ENGINE)
    say(f"{run.title} · {run.dataset_name} · engine: {', '.join(engines or run.engines)}")
    own_table = STUDIES[summary.study].table if summary.study in STUDIES else None
    if run.summary.get("one_person"):
        table = error_table(EvaluationSummary.model_validate(run.summary))
        print_table(list(table.columns), table.itertuples(index=False))
        say("\n".join([*summary.notes, summary.verdict]))
        return
    if run.kind == "evaluate":
        parts = tables_by_test(EvaluationSummary.model_validate(run.summary))
        groups = {part.title: part.rows for part in parts}
    else:
        metrics = dict.fromkeys(row.metric for row in summary.results)
        groups = {name: [row for row in summary.results if row.metric == name] for name in metrics}
    for title, rows in groups.items():
        table = own_table(rows) if own_table else score_table(rows, narrow=True)
        if run.kind == "evaluate":
            say(title.partition(": ")[2].capitalize())
        print_table(list(table.columns), table.itertuples(index=False))
    if summary.results:
        say("Means with 95% intervals, in which the user is the unit.")
        names = {row.method: method_name(row.method) for row in summary.results}
        if key := [f"{method} is {name}" for method, name in names.items() if name != method]:
            say(f"In words, {'; '.join(key)}.")
    for line in filter(None, (*summary.notes, summary.verdict)):
        say(line)
