"""Who is this? A user's history, and their profile in brief."""

import streamlit as st

from components.common.charts import show
from components.common.glossary import terms
from components.common.text import count, header, lead, section
from components.shell import choices, tour
from components.shell.router import route
from components.user.building import built
from components.user.tables import history_table, user_search
from components.user.traits import trait_list
from core.charts.timeline import timeline
from core.domain import History


def render() -> None:
    chosen = choices.current()
    history = chosen.dataset.history(chosen.user)
    header("Who is this?", chosen.subtitle)
    tour.invitation()
    lead(_summary(history, chosen.settings.window))
    show(timeline(history, chosen.settings.window, chosen.dataset.scale), "timeline")
    if not chosen.dataset.has_times:
        st.caption("This dataset has no times, so the order of its file is used.")
    terms("window", "held out")

    brief, search = st.columns([3, 2], gap="large")
    with search:
        section("Find a user", f"{count(chosen.dataset.n_users, 'user')}. Pick a row to open one.")
        user_search(chosen)
    with brief:
        section("The profile in brief", "What the window says about this user, and nothing else.")
        profile = built(chosen, lambda profiler: profiler.profile(chosen.user))
        if profile:
            trait_list(profile)
            with st.container(horizontal=True):
                choices.link("profile", "Watch it being built", icon=":material/merge:")
                choices.link("decisions", "See it decide", icon=":material/conversion_path:")
    history_table(history, chosen.settings.window)


def _summary(history: History, window: int) -> str:
    events = [*history.train, *history.held_out]
    ratings = [event.rating for event in events if event.rating is not None]
    mean = f", rated {sum(ratings) / len(ratings):.1f} on average" if ratings else ""
    return (
        f"We know of {count(len(events), 'choice')} by user {history.user}{mean}. We hide the "
        f"latest {len(history.held_out):,} to test the agent on, and write the profile from the "
        f"{len(history.window(window))} before."
    )


if __name__ == "__main__":
    route()
