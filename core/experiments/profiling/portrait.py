"""The parts of a report on one user: the history, the profile, and what each trait drives."""

from collections.abc import Sequence

import pandas as pd

from ...agents.system_prompt import system_prompt
from ...charts.sections import Section, Verbatim
from ...charts.timeline import timeline
from ...datasets import Dataset
from ...domain import Policy, Profile, user_name
from ...profiles import agent_of
from ...profiles.figures import effect_map

_TITLES_SHOWN = 4


def user_verdict(profile: Profile, policies: Sequence[Policy]) -> str:
    source = f", from the latest {len(profile.window)} training events" if profile.window else ""
    who = user_name(profile.user, capital=True)
    text = f"{who}'s profile has {len(profile.traits)} traits{source}."
    cells = [cell for policy in policies for cell in policy.attributions if cell.effect]
    if not cells:
        return f"{text} None has been shown to move a decision."
    verified = {c.trait for p in policies for c in p.counterfactuals if c.verdict == "verified"}
    strongest = max(profile.traits, key=lambda t: sum(c.effect for c in cells if c.trait == t.id))
    return (
        f"{text} {len(verified)} move decisions, and the one that moves most is “{strongest.text}”."
    )


def user_sections(
    dataset: Dataset,
    profile: Profile,
    policies: Sequence[Policy],
    decisions: Sequence[Section] = (),
) -> list[Section]:
    history = dataset.history(profile.user)
    sections = [
        Section(
            "History",
            [timeline(history, len(profile.window) or 1, dataset.scale)],
            "The profile is built from the window alone. Held out events never reach it.",
        ),
        Section(
            "Profile",
            [trait_table(dataset, profile)],
            "Each trait, how many passes found it before consolidation, and the items it cites.",
        ),
        *decisions,
    ]
    for policy in policies:
        about = (
            f"A counterfactual negates one trait and decides {len(policy.probes)} practice "
            "questions again, made from the user's earlier history. "
            "A cell is how far that step's output moved, from 0 to 1; it is bold where the step "
            "was the first to move. With an LLM, a trait must move more than the placebo does."
        )
        if policy.invalid:
            about += f" {policy.invalid} invalid replies were left out."
        title = f"Which trait drives which step, in practice decisions: {policy.task}"
        sections.append(Section(title, [effect_map(profile, policy)], about))
    if profile.raw_pools:
        sections.append(Section("Every raw trait", [_lineage(profile)], folded=True))
    by_task: list[Policy | None] = [*policies] or [None]
    for guide in by_task:
        title = f"System prompt: {guide.task}" if guide else "System prompt"
        prompt = Verbatim(system_prompt(agent_of(profile, guide).persona))
        sections.append(Section(title, [prompt], folded=True))
    return sections


def trait_table(dataset: Dataset, profile: Profile) -> pd.DataFrame:
    items = dataset.items(item for trait in profile.traits for item in trait.evidence)
    passes = {raw.id: number for number, pool in enumerate(profile.raw_pools) for raw in pool}
    rows = []
    for trait in profile.traits:
        titles = [items[item].label for item in trait.evidence if item in items]
        more = len(titles) - _TITLES_SHOWN
        evidence = "; ".join(titles[:_TITLES_SHOWN]) + (f" and {more} more" if more > 0 else "")
        found = len({passes[raw] for raw in trait.merged_from if raw in passes})
        rows.append((trait.text, found, evidence or None))
    table = pd.DataFrame(rows, columns=["Trait", "Passes", "Evidence"])
    return table if profile.raw_pools else table.drop(columns="Passes")


def _lineage(profile: Profile) -> pd.DataFrame:
    fates = {raw: f"Merged into “{t.text}”" for t in profile.traits for raw in t.merged_from}
    fates |= {gone.id: f"Dropped: {gone.reason}" for gone in profile.dropped}
    rows = [
        (number, raw.text, fates.get(raw.id))
        for number, pool in enumerate(profile.raw_pools, 1)
        for raw in pool
    ]
    return pd.DataFrame(rows, columns=["Pass", "Raw trait", "What became of it"])
