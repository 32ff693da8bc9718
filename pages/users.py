"""Who is this? What a user likes, their segment, their profile in brief and their history."""

import streamlit as st

from components.common.charts import show
from components.common.glossary import terms
from components.common.text import header, lead, rows_html, section, tag
from components.segments.known import known_segments, segment_of
from components.shell import choices, tour
from components.shell.router import route
from components.user.building import built
from components.user.portrait import portrait
from components.user.search import user_search
from components.user.tables import history_table
from components.user.traits import trait_list
from core.charts.timeline import timeline
from core.domain import History, Levels, Scale, feedback_words, user_name
from core.domain.wording import count

_LATEST = 8


def render() -> None:
    """Draw the Users page."""
    chosen = choices.current()
    history = chosen.dataset.history(chosen.user)
    grouped = known_segments(chosen)
    header("Who is this?", chosen.subtitle)
    if not chosen.dataset.one_person:
        user_search(chosen, grouped)
    sentence = st.container()
    tour.invitation()

    brief, latest = st.columns([3, 2], gap="large")
    with latest:
        section("Latest choices", "Newest first, before the held-out part.")
        _latest_choices(history, chosen.dataset.scale)
    with brief:
        section("The profile in brief", "What the window says about this user, and nothing else.")
        profile = built(chosen, lambda profiler: profiler.profile(chosen.user))
        if profile:
            trait_list(profile)
        segment, standing = segment_of(chosen, grouped, profile)
        with st.container(horizontal=True):
            if profile:
                choices.link("profile", "Watch it being built", icon=":material/merge:")
                choices.link("decisions", "See it decide", icon=":material/conversion_path:")
            label = "See their segment" if segment else "Find the segments"
            if not chosen.dataset.one_person:
                choices.link("segments", label, icon=":material/bubble_chart:", segment=segment)
    with sentence:
        lead(portrait(history, profile, chosen.context().reader, standing))

    section("The whole history", _summary(history, chosen.settings.window, chosen.dataset.scale))
    show(timeline(history, chosen.settings.window, chosen.dataset.scale), "timeline")
    if not chosen.dataset.has_times:
        st.caption("This dataset has no times. The Data page says how its events were ordered.")
    terms("window", "held out")
    history_table(history, chosen.settings.window, chosen.dataset.scale)


def _latest_choices(history: History, scale: Scale | None) -> None:
    rows = []
    for event in reversed(history.train[-_LATEST:]):
        feedback = "" if event.rating is None else tag(feedback_words(event.rating, scale))
        rows.append((event.item.label, feedback))
    st.html(rows_html(rows))


def _summary(history: History, window: int, scale: Scale | None) -> str:
    events = [*history.train, *history.held_out]
    ratings = [event.rating for event in events if event.rating is not None]
    mean = ""
    if ratings and not isinstance(scale, Levels):
        mean = f", rated {sum(ratings) / len(ratings):.1f} on average"
    return (
        f"We know of {count(len(events), 'choice')} by {user_name(history.user)}{mean}. We "
        f"hide the latest {len(history.held_out):,} to test the agent on, and write the profile "
        f"from the {len(history.window(window))} before."
    )


if __name__ == "__main__":
    route()
