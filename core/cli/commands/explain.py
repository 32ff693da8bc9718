"""`traitscope explain`: why the agent made one decision."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...domain import LimitReached, TraitscopeError, to_json
from ...llm import estimate
from ...profiles.wording import whose
from ...runs.scoring.wording import name_of_test
from ...tasks.unscored import NOTE
from ...workspace import Workspace
from .. import options as o
from ..options import ENGINE, PROFILE_ENGINE, SPENDING, engines_from, taking
from ..output import note, print_json, print_table, say
from ..running import approve, spending_from
from ..settings import settings_from
from ..spec_options import PROFILE

if TYPE_CHECKING:
    from ...experiments.explanation.decisions import UserDecision


@taking(ENGINE, PROFILE_ENGINE, PROFILE, SPENDING)
def explain(
    user: o.User = None,
    task: Annotated[
        str | None,
        typer.Option(help="discrimination, ranking or rating.", show_default="discrimination"),
    ] = None,
    method: Annotated[
        str | None, typer.Option(help="A profile method or an imported set.", show_default="apg")
    ] = None,
    instance: Annotated[int, typer.Option(min=1, help="Which draw of candidates.")] = 1,
    picks: Annotated[
        int | None, typer.Option(min=1, help="How many to pick.", show_default="3")
    ] = None,
    run: Annotated[
        str | None, typer.Option(help="Explain what this run stored, with its data and settings.")
    ] = None,
    condition: Annotated[str | None, typer.Option(help="With --run, a study's condition.")] = None,
    negatives: Annotated[
        str | None,
        typer.Option(
            help="Where the other candidates come from; uniform is the paper's test.",
            show_default="contemporary",
        ),
    ] = None,
    items: Annotated[
        str, typer.Option(help="Ids of your own candidates to rank or rate, separated by commas.")
    ] = "",
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Show which traits helped or hurt each candidate, and the edits that put mistakes right."""
    from ...experiments.explanation.decisions import (
        DecisionQuery,
        forecast,
        new_decision,
        stored_decision,
    )

    if condition and not run:
        raise TraitscopeError("--condition names a part of a stored study: add --run ID.")
    workspace = Workspace()
    spending = spending_from(given)
    settings = settings_from(given)
    own = o.names(items)
    wanted = DecisionQuery(task, method, instance, picks, condition, negatives, own)
    decision = None
    if run:
        # The run has its engines' addresses, so a name is enough.
        named = None if given["engine"] == "embedded" else given["engine"]
        of_run = workspace.dataset_of(workspace.runs.get(run, summary=False))
        user = o.user_of(of_run, user) if of_run else (user or "")
        decision, spec = stored_decision(workspace, run, user, wanted, named)
        if spec.send_reviews:  # the run's consent to send reviews does not carry over
            spec = replace(spec, send_reviews=given["send_reviews"])
        data = decision.dataset
        builder = None
    else:
        (spec,), builder = engines_from(given, given["profile_engine"])
        data = workspace.datasets.open(dataset)
        user = o.user_of(data, user)
        with suppress(LimitReached):
            decision = new_decision(workspace.lab(data), user, wanted, spec, settings, builder)
    replay = workspace.lab(data)
    if decision:
        loads = decision.workloads(spec)
    else:
        loads = forecast(replay, user, wanted, spec, settings, builder)
    if decision and loads:
        with suppress(LimitReached):
            decision = decision.explained(replay, spec)
            loads = []  # every call was stored already
    expected = approve(
        workspace, lambda: estimate(loads, workspace.prices), data, spending, as_json
    )
    context = workspace.lab(data, workspace.session(spending.limits, expected=expected))
    try:
        decision = decision or new_decision(context, user, wanted, spec, settings, builder)
        if not decision.explanation:
            decision = decision.explained(context, spec)
    except LimitReached as error:
        note(f"{error} The replies so far are kept: repeat the command to go on.")
        raise typer.Exit(1) from None
    if as_json:
        print_json(decision.to_json() | {"usage": to_json(context.session.usage(), compact=False)})
    else:
        _print(decision, own=bool(own))


def _print(decision: "UserDecision", *, own: bool) -> None:
    words = decision.words
    instance = decision.instance
    candidates = "your own candidates" if own else f"question {instance.run + 1}"
    about = [decision.method, instance.question.task, candidates]
    if decision.negatives:
        about.append(name_of_test(decision.negatives).lower())
    about.append(f"engine: {decision.engine}")
    say(" · ".join([whose(decision.dataset, instance.user), *about]))
    if not (own or instance.positives):
        say(NOTE)
    say(f"\n{words.headline()}\n")
    for item in words.ordered:
        say(f"{words.labels[item]}: {words.status(item)}")
        reason = words.reason(item) if decision.explanation else ""
        for line in filter(None, [reason, words.remedy(item)]):
            say(f"    {line}")
    if decision.explanation and (rows := decision.explanation.of_item(words.focus)):
        print_table(
            ["Trait", "Words", decision.explanation.unit.capitalize(), "Low", "High"],
            ([c.trait, words.texts[c.trait], c.value, c.low, c.high] for c in rows),
            f"\nWhat each trait did to “{words.labels[words.focus]}”",
        )
    say(words.method or decision.note)
