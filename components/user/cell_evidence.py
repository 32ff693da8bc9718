"""What lies behind one cell of the heat map: a step's output with a trait, and with it negated."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean

import pandas as pd
import streamlit as st

from core.domain import (
    Attribution,
    Decision,
    EngineSpec,
    Instance,
    Policy,
    Profile,
    Question,
    Step,
    StepOutput,
)
from core.engines import workload
from core.experiments.explanation.stored_user import asked_as
from core.profiles import before_and_after, both_ways
from core.profiles.mapping.design import CALLS

from ..common.calls import call_button
from ..common.kept import kept
from ..common.launch import paid
from ..common.tables import table
from ..common.text import plain
from ..shell.choices import current
from .lanes import change_lanes

_MEASURES = {
    "set": "how often, in per cent, each candidate was kept",
    "order": "each candidate's mean place",
    "number": "each candidate's mean rating",
}


def cell_evidence(profile: Profile, policy: Policy, cell: Attribution) -> None:
    """Draw the cell's step on the practice question that shows it best."""
    probe = cell.example or 0
    if policy.before:
        [tested] = (tested for tested in policy.counterfactuals if tested.trait == cell.trait)
        [after] = (trial.after for trial in tested.trials if trial.probe == probe)
        _pair(profile, policy, cell, [policy.before[probe], after])
    elif not (spec := _engine_of(policy)):
        st.caption(plain(f"Connect {policy.engine} on the Models page to see its answers."))
    elif policy.probing == "joint":
        _halves(profile, policy, cell, spec)
    else:
        engine = current().context().engine(spec)
        decide = partial(before_and_after, engine, profile.traits, policy, cell)
        inputs = (engine.identity, profile.traits, policy.id, cell)
        _pair(profile, policy, cell, kept("before and after", current().dataset, inputs, decide))


def _engine_of(policy: Policy) -> EngineSpec | None:
    chosen = current()
    known = (chosen.engine, *chosen.workspace.engines.list(), EngineSpec())
    return next((spec for spec in known if spec.name == asked_as(policy.engine)), None)


def _pair(profile: Profile, policy: Policy, cell: Attribution, pair: Sequence[Decision]) -> None:
    """Draw the step before and after the trait was negated."""
    if unusable := next((decision for decision in pair if decision.invalid), None):
        st.warning(plain(f"The model's reply was unusable: {unusable.invalid}."))
        call_button(unusable.calls, key="pair-calls")
        return
    [(at, step)] = ((n, step) for n, step in enumerate(policy.path) if step.id == cell.step)
    probe = cell.example or 0
    st.caption(f"Below is that step on practice question {probe + 1}.")
    change_lanes(
        Instance(profile.user, probe, policy.probes[probe], positives=()),
        step,
        [decision.steps[at] for decision in pair],
        ["Before", "After"],
        [decision.calls for decision in pair],
        key="experiment",
    )


def _halves(profile: Profile, policy: Policy, cell: Attribution, spec: EngineSpec) -> None:
    """Tabulate joint probing's own calls. One fresh pair would often show nothing but noise."""
    seed = profile.settings.get("seed", current().settings.seed)
    halves = paid(
        "Ask this practice question again",
        lambda context: both_ways(context.engine(spec), profile.traits, policy, cell, seed),
        lambda: [workload(spec, "probe", CALLS, catalogue=current().dataset)],
        key="both-ways",
    )
    if not halves or not all(halves):
        return
    [step] = (step for step in policy.path if step.id == cell.step)
    probe = cell.example or 0
    question = policy.probes[probe]
    original, negated = halves
    st.caption(
        f"Below is {_MEASURES[step.output]} at that step on practice question {probe + 1}, over "
        f"{len(original)} replies with the original trait and {len(negated)} with it negated."
    )
    frame = pd.DataFrame(
        {
            "Candidate": [item.label for item in question.candidates],
            "Original": _means(step, question, original),
            "Negated": _means(step, question, negated),
        }
    )
    frame["Change"] = (frame["Negated"] - frame["Original"]).round(1)
    table(frame.sort_values("Change", key=abs, ascending=False, kind="stable"), "both-ways")


def _means(step: Step, question: Question, outputs: Sequence[StepOutput]) -> list[float]:
    """Average each candidate's standing. One that is out of play comes last, or is rated lowest."""

    def standing(item: str, output: StepOutput) -> float:
        if step.output == "number":
            return output.ratings.get(item, question.scale.low if question.scale else 1)
        if step.output == "set":
            return 100 * (item in output.items)
        return output.items.index(item) + 1 if item in output.items else len(question.candidates)

    ids = [item.id for item in question.candidates]
    return [round(fmean(standing(item, output) for output in outputs), 1) for item in ids]
