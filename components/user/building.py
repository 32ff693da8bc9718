"""Getting a user's profile onto a page: at once if it is free or stored, else by a paid run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

import streamlit as st

from core.domain import InvalidReply, LimitReached, Profile, user_name
from core.experiments.profiling.spec import ProfileSpec
from core.profiles import Profiler

from ..common.calls import call_button
from ..common.launch import launch, refused, unfinished, watch
from ..common.text import plain, rows_html
from ..shell.choices import Choices

T = TypeVar("T")


def built(
    chosen: Choices,
    get: Callable[[Profiler], T],
    *,
    methods: Sequence[str] = ("apg",),
    tasks: Sequence[str] = (),
) -> T | None:
    """What `get` takes from the profiler, or None while an offer or a run stands in its place."""
    try:
        with st.spinner("Building the profile"):
            made = get(chosen.profiler())
        if chosen.stored and isinstance(made, Profile) and made not in chosen.stored.profiles:
            st.caption("The browsed run does not hold this profile, so it is today's.")
        return made
    except InvalidReply as error:
        st.warning(plain(f"No profile could be built. {error}"), icon=":material/report:")
        call_button(error.calls, key=f"unusable-{chosen.profile_engine.name}-{methods}")
    except LimitReached:
        spec = ProfileSpec(
            users=(chosen.user,),
            methods=tuple(methods),
            tasks=tuple(tasks),
            engine=chosen.profile_engine,
            profile=chosen.settings,
            decide=chosen.engine == chosen.profile_engine,
        )
        _offer(chosen, spec)
    return None


def _offer(chosen: Choices, spec: ProfileSpec) -> None:
    runs = chosen.workspace.runs.list("profile", chosen.dataset.fingerprint)
    latest = next((run for run in runs if run.spec == spec.model_dump(mode="json")), None)
    if latest and latest.active:
        watch(latest.id, partial(_arriving_pools, chosen) if "apg" in spec.methods else None)
        return
    if latest and latest.waiting:
        unfinished(latest, key=f"resume-{spec.methods}")
        return
    if refused():
        return
    what = f"{spec.tasks[0]} decisions" if spec.tasks else "profile"
    needed = f"Building {user_name(chosen.user)}'s {what} calls {spec.engine.name}."
    st.info(plain(f"{needed} You will see the cost before it starts."), icon=":material/paid:")
    if latest and latest.message:
        st.warning(plain(f"The last attempt stopped. {latest.message}"))
    if launch("Build it", spec, chosen.dataset, key=f"build-{spec.engine.name}-{spec.methods}"):
        st.rerun()


def _arriving_pools(chosen: Choices) -> None:
    profiler = chosen.profiler()
    for number, column in enumerate(st.columns(chosen.settings.passes, border=True), 1):
        column.markdown(f"**Pass {number}**")
        with suppress(LimitReached):
            try:
                column.html(
                    rows_html((raw.text, "") for raw in profiler.raw_pool(chosen.user, number))
                )
            except InvalidReply as error:
                column.caption(plain(error))
            continue
        column.caption("Reading the history…")
