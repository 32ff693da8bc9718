"""The parts of a report on one user: the history, the profile, and what each trait drives."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from ...agents.system_prompt import system_prompt
from ...charts.sections import Chart, Section, Table, Verbatim
from ...charts.timeline import timeline
from ...datasets import Dataset
from ...domain import Policy, Profile, Trait, user_name
from ...profiles import agent_of
from ...profiles.figures import effect_map
from ...profiles.wording import standouts_text
from ...tasks.table import task_title

_TITLES_SHOWN = 4


def user_verdict(profile: Profile, policies: Sequence[Policy]) -> str:
    """Say how many traits a profile has, and which of them moves decisions most."""
    source = f", from the latest {len(profile.window)} training events" if profile.window else ""
    source += standouts_text(profile)
    who = user_name(profile.user, capital=True)
    text = f"{who}'s profile has {len(profile.traits)} traits{source}."
    cells = [cell for policy in policies for cell in policy.attributions if cell.effect]
    if not cells:
        return f"{text} None has been shown to move a decision."
    tests = [test for policy in policies for test in policy.counterfactuals]
    verified = {test.trait for test in tests if test.verdict == "verified"}

    def total_effect(trait: Trait) -> float:
        return sum(cell.effect for cell in cells if cell.trait == trait.id)

    strongest = max(profile.traits, key=total_effect)
    return (
        f"{text} {len(verified)} move decisions, and the one that moves most is “{strongest.text}”."
    )


def user_sections(
    dataset: Dataset,
    profile: Profile,
    policies: Sequence[Policy],
    decisions: Sequence[Section] = (),
) -> list[Section]:
    """Lay out one user's history and profile, any `decisions`, and each policy's experiments."""
    history = dataset.history(profile.user)
    sections = [
        Section(
            "History",
            [
                Chart(
                    "history",
                    partial(
                        timeline,
                        history,
                        len(profile.window) or 1,
                        dataset.scale,
                        profile.standouts,
                    ),
                )
            ],
            "The profile is built from the window alone. Events kept for testing never reach it.",
        ),
        Section(
            "Profile",
            [Table("traits", partial(trait_table, dataset, profile))],
            "Each trait, how many passes found it before consolidation, and the items it cites.",
        ),
        *decisions,
        *(_effects(profile, policy) for policy in policies),
    ]
    if profile.raw_pools:
        lineage = Table("raw-traits", partial(_lineage, profile))
        sections.append(Section("Every raw trait", [lineage], folded=True))
    sections += [_system_prompt(profile, policy) for policy in policies]
    if not policies:
        sections.append(_system_prompt(profile, None))
    return sections


def _effects(profile: Profile, policy: Policy) -> Section:
    about = (
        f"An experiment negates one trait and decides {len(policy.probes)} practice "
        "questions again, made from the user's earlier history. "
        "A cell is how far that step's output moved, from 0 to 1; it is bold where the step "
        "was the first to move. With an LLM, a trait must move it more than chance does."
    )
    if policy.invalid:
        about += f" {policy.invalid} invalid replies were left out."
    title = f"Which trait drives which step, in practice decisions: {task_title(policy.task)}"
    chart = Chart(f"effects-{policy.task}", partial(effect_map, profile, policy))
    return Section(title, [chart], about)


def _system_prompt(profile: Profile, policy: Policy | None) -> Section:
    title = f"System prompt: {task_title(policy.task)}" if policy else "System prompt"
    prompt = Verbatim(system_prompt(agent_of(profile, policy).persona))
    return Section(title, [prompt], folded=True)


def trait_table(dataset: Dataset, profile: Profile) -> pd.DataFrame:
    """List a profile's traits, with the number of passes that found each and the items it cites."""
    items = dataset.items(item for trait in profile.traits for item in trait.evidence)
    passes = {raw.id: number for number, pool in enumerate(profile.raw_pools) for raw in pool}
    rows = []
    for trait in profile.traits:
        titles = [items[item].label for item in trait.evidence if item in items]
        evidence = "; ".join(titles[:_TITLES_SHOWN])
        if len(titles) > _TITLES_SHOWN:
            evidence += f" and {len(titles) - _TITLES_SHOWN} more"
        found = len({passes[raw] for raw in trait.merged_from if raw in passes})
        rows.append((trait.text, found, evidence or None))
    table = pd.DataFrame(rows, columns=["Trait", "Passes", "Evidence"])
    return table if profile.raw_pools else table.drop(columns="Passes")


def _lineage(profile: Profile) -> pd.DataFrame:
    """List each pass's raw traits, and whether consolidation merged or dropped them."""
    fates = {raw: f"Merged into “{t.text}”" for t in profile.traits for raw in t.merged_from}
    fates |= {gone.id: f"Dropped: {gone.reason}" for gone in profile.dropped}
    rows = [
        (number, raw.text, fates.get(raw.id))
        for number, pool in enumerate(profile.raw_pools, 1)
        for raw in pool
    ]
    return pd.DataFrame(rows, columns=["Pass", "Raw trait", "What became of it"])
