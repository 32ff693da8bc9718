"""Where did these traits come from? The merge, stage by stage."""

import pandas as pd
import streamlit as st

from components.common.glossary import terms
from components.common.kept import kept
from components.common.tables import table
from components.common.text import header, lead, plain, section
from components.common.transfer import user_downloads
from components.shell import choices, tour
from components.shell.router import route
from components.user.building import built
from components.user.merge import merge_diagram
from core.domain import Profile
from core.domain.wording import count
from core.profiles import AUDITED
from core.profiles.wording import EMPTY_PROFILE


def render() -> None:
    """Draw the Profile page."""
    chosen = choices.current()
    header("Where did these traits come from?", chosen.subtitle)
    profile = built(chosen, lambda profiler: profiler.profile(chosen.user))
    if profile is None:
        return
    lead(_summary(profile))
    for reason in profile.invalid:
        st.warning(plain(f"One reply was unusable, so its pool is empty. {reason}"))
    profiler = chosen.profiler()
    if profiler.stored_profile(chosen.user, AUDITED) != profile:
        choices.link(
            "compare",
            "This is the profile as built. It has a reviewed version: see the two side by side",
            icon=":material/fact_check:",
            methods=f"apg,{AUDITED}",
        )
    inputs = (chosen.user, profiler.settings)
    window = kept("window", chosen.dataset, inputs, lambda: profiler.window(chosen.user))
    merge_diagram(profile, window, chosen.dataset.scale)
    terms("window", "standout", "pass", "consolidation")
    tour.next_stop("profile")

    section("Take it away")
    user_downloads(chosen)
    lineage = st.expander("Every raw trait and what became of it", key="lineage", on_change="rerun")
    if lineage.open:
        with lineage:
            table(_lineage(profile), "lineage")


def _summary(profile: Profile) -> str:
    pools = profile.raw_pools
    if not any(pools) and not profile.invalid:
        return EMPTY_PROFILE
    read = len(profile.window) + len(profile.standouts)
    passes = {raw.id: number for number, pool in enumerate(pools) for raw in pool}
    agreed = sum(len({passes[s] for s in trait.merged_from}) > 1 for trait in profile.traits)
    return (
        f"This profile has {count(len(profile.traits), 'trait')}, from {read} of the user's "
        f"choices. Those were read {count(len(pools), 'time')}, and {agreed} of the traits came up "
        f"more than once. Of the {count(len(passes), 'raw trait')} first noted, "
        f"{len(profile.dropped) or 'none'} {'were' if len(profile.dropped) > 1 else 'was'} dropped."
    )


def _lineage(profile: Profile) -> pd.DataFrame:
    merged = {source: trait.text for trait in profile.traits for source in trait.merged_from}
    reasons = {gone.id: gone.reason for gone in profile.dropped}
    return pd.DataFrame(
        [
            (number, raw.text, len(raw.evidence), merged.get(raw.id), reasons.get(raw.id))
            for number, pool in enumerate(profile.raw_pools, 1)
            for raw in pool
        ],
        columns=["Pass", "Raw trait", "Items cited", "Merged into", "Dropped because"],
    )


if __name__ == "__main__":
    route()
