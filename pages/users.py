"""Who is this? What a user likes, their segment, their profile in brief and their history."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from components.common.charts import show
from components.common.glossary import terms
from components.common.kept import kept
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
from core.domain import Event, History, Levels, Profile, Scale, feedback_words, user_name
from core.domain.wording import count
from core.profiles import ProfileSettings
from core.profiles.window import window_of
from core.profiles.wording import standouts_text
from core.reading.liking import extremes

_LATEST = 8
_IN_A_COLUMN = 5
_NEWEST_FIRST = "Newest first, before those kept for testing."


def render() -> None:
    """Draw the Users page."""
    chosen = choices.current()
    dataset = chosen.dataset
    history = kept("history", dataset, chosen.user, partial(dataset.history, chosen.user))
    grouped = known_segments(chosen)
    header("Who is this?", chosen.subtitle)
    if not chosen.dataset.one_person:
        user_search(chosen, grouped)
    sentence = st.container()
    tour.invitation()

    scale = chosen.dataset.scale
    if scale and history.train:
        _likes_and_dislikes(chosen, history, scale)
        brief = st.container()
    else:
        brief, latest = st.columns([3, 2], gap="large")
        with latest:
            _event_list("Lately", _NEWEST_FIRST, history.train[::-1][:_LATEST], scale)
    with brief:
        section("The profile in brief", "All that the agent is told about this user.")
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
        inputs = (chosen.user, profile.id if profile else None, standing)
        describe = partial(portrait, history, profile, chosen.context().reader, standing)
        lead(kept("portrait", dataset, inputs, describe))

    section("The whole history", _summary(history, chosen.settings.window, scale, profile))
    standouts = profile.standouts if profile else ()
    plot = partial(timeline, history, chosen.settings.window, scale, standouts)
    figure = kept("timeline", dataset, (chosen.user, chosen.settings.window, standouts), plot)
    show(figure, "timeline")
    if not chosen.dataset.has_times:
        st.caption("This dataset has no times. The Data page says how its events were ordered.")
    terms("window", "standout")
    history_table(history, chosen.settings.window, chosen.dataset.scale)


def _likes_and_dislikes(chosen: choices.Choices, history: History, scale: Scale) -> None:
    """Draw the best, the latest and the worst of the events that the profile is built from."""
    dataset = chosen.dataset
    settings = _with_titles(chosen)
    loved, let_down = kept(
        "extremes",
        dataset,
        (chosen.user, settings),
        lambda: extremes(window_of(dataset, history.train, settings), dataset),
    )
    best, worst = ("Most", "Least") if isinstance(scale, Levels) else ("Liked most", "Liked least")
    lists = (
        (best, "The best ratings that the profile is built from.", loved),
        ("Lately", _NEWEST_FIRST, history.train[::-1]),
        (worst, "The worst ratings that it is built from.", let_down),
    )
    for column, (title, about, events) in zip(st.columns(3, gap="medium"), lists, strict=True):
        with column:
            _event_list(title, about, events[:_IN_A_COLUMN], scale)


def _with_titles(chosen: choices.Choices) -> ProfileSettings:
    """Hiding titles is a control for the engine, and not for the visitor."""
    return chosen.settings.in_effect(chosen.dataset).model_copy(update={"hide_titles": False})


def _event_list(title: str, about: str, events: Sequence[Event], scale: Scale | None) -> None:
    section(title, about)
    rows = []
    for event in events:
        feedback = "" if event.rating is None else tag(feedback_words(event.rating, scale))
        rows.append((event.item.label, feedback))
    st.html(rows_html(rows or [("Nothing stands out.", "")]))


def _summary(history: History, window: int, scale: Scale | None, profile: Profile | None) -> str:
    standouts = standouts_text(profile) if profile else ""
    events = [*history.train, *history.held_out]
    ratings = [event.rating for event in events if event.rating is not None]
    mean = ""
    if ratings and not isinstance(scale, Levels):
        mean = f", rated {sum(ratings) / len(ratings):.1f} on average"
    return (
        f"We know of {count(len(events), 'choice')} by {user_name(history.user)}{mean}. We "
        f"hide the latest {len(history.held_out):,} to test the agent on, and write the profile "
        f"from the {len(history.window(window))} before{standouts}."
    )


if __name__ == "__main__":
    route()
