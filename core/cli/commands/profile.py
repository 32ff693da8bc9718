"""`traitscope profile`: one user's profile, stage by stage."""

from typing import Annotated, Any

import typer

from ...domain import Json, Profile, choose, method_name, to_json
from ...domain.glossary import verdict_name
from ...profiles import Agent
from ...profiles.wording import EMPTY_PROFILE, scope_text, whose
from ...tasks import TASKS, usual_task
from ...workspace import Workspace
from .. import options as o
from ..options import ENGINE, PROFILE_ENGINE, SPENDING, engines_from, taking
from ..output import print_json, print_table, say
from ..run_list import run_fields
from ..running import approve, carry_out, conclude, spending_from
from ..settings import settings_from
from ..spec_options import PROFILE


@taking(ENGINE, PROFILE_ENGINE, PROFILE, SPENDING)
def profile(
    user: o.User = None,
    task: Annotated[
        str | None, typer.Option(help="discrimination, ranking or rating.", show_default="ranking")
    ] = None,
    method: Annotated[str, typer.Option(help="A profile method or an imported set.")] = "apg",
    dataset: o.DatasetName = o.DEFAULT_DATASET,
    as_json: o.AsJson = False,
    **given: Any,
) -> None:
    """Build one user's profile, and test which trait drives which step of a decision."""
    from ...experiments.profiling.spec import ProfileSpec

    workspace = Workspace()
    data = workspace.datasets.open(dataset)
    user = o.user_of(data, user)
    task = choose("task", task or usual_task(data, "ranking"), TASKS)
    (engine,), builder = engines_from(given, given["profile_engine"])
    settings = settings_from(given)
    spec = ProfileSpec(
        users=(user,), methods=(method,), tasks=(task,), engine=builder or engine, profile=settings
    )
    spending = spending_from(given)
    usage = {"calls": 0, "cached": 0, "cost": 0.0}
    estimate = workspace.estimate(spec, data, batch=spending.limits.batch)
    if estimate.most_calls:
        run = carry_out(workspace, spec, data, spending, as_json)
        if as_json and run.status != "finished":
            print_json(run_fields(run))
        conclude(run)
        usage = run.usage
    else:
        approve(workspace, lambda: estimate, data, spending, as_json)
    agent = workspace.lab(data).profiler(spec.engine, settings).cast(user, method, task)
    if as_json:
        print_json(
            {"dataset": data.name, "method": method, "task": task}
            | _document(agent)
            | {"usage": usage}
        )
    else:
        name = method_name(method)
        say(f"{whose(data, user)} · {name} · {task} · engine: {agent.profile.engine}")
        if agent.profile.window:
            say(scope_text(agent.profile, len(data.item_positions(user)[0])))
        say("")
        _print(agent)


def _document(agent: Agent) -> Json:
    """Return the profile and its policy as `--json` prints them."""
    profile = to_json(agent.profile, compact=False)
    policy = to_json(agent.policy, compact=False) if agent.policy else {}
    kept = (
        "id",
        "user",
        "engine",
        "settings",
        "window",
        "standouts",
        "raw_pools",
        "traits",
        "dropped",
        "invalid",
    )
    return {name: profile[name] for name in kept} | {
        "text": agent.persona.text,
        "path": [to_json(step) for step in agent.persona.path],
        "policy": policy.get("attached"),
        "attributions": policy.get("attributions", []),
        "counterfactuals": [
            {name: value for name, value in tested.items() if name != "trials"}
            for tested in policy.get("counterfactuals", [])
        ],
    }


def _print(agent: Agent) -> None:
    empty = EMPTY_PROFILE if agent.profile.method != "none" else "The profile is empty."
    say(agent.persona.text if agent.persona.traits else empty)
    _print_lineage(agent.profile)
    if agent.policy and agent.persona.traits:
        policy = agent.policy
        effect = {(cell.trait, cell.step): cell.effect for cell in policy.attributions}
        print_table(
            ["Trait", *(step.name for step in policy.path), "Verdict"],
            (
                [
                    c.trait,
                    *(effect.get((c.trait, step.id)) for step in policy.path),
                    verdict_name(c.verdict),
                ]
                for c in policy.counterfactuals
            ),
            "\nHow far each step's output moves when a trait is negated "
            f"(0 to 1, {len(policy.probes)} probes)",
        )
        if policy.invalid:
            say(f"{policy.invalid} replies in these experiments were unusable and left out.")


def _print_lineage(profile: Profile) -> None:
    raw = {trait.id: trait.text for pool in profile.raw_pools for trait in pool}
    if raw:
        say(
            f"\n{len(raw)} raw traits from {len(profile.raw_pools)} passes became "
            f"{len(profile.traits)}; {len(profile.dropped)} dropped."
        )
    for dropped in profile.dropped:
        say(f"- {raw[dropped.id]}: {dropped.reason}")
    for reason in profile.invalid:
        say(f"Unusable reply. {reason}")
