"""Gets a user's profile for a page: at once if it is free or stored, or else by a paid run."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import streamlit as st

from core.domain import InvalidReply, LimitReached, Profile, Workload, user_name
from core.experiments.profiling.spec import ProfileSpec
from core.profiles import Profiler
from core.runs.context import RunContext

from ..common.calls import call_button
from ..common.launch import ask_again, launch, refused, unfinished, watch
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
    """Return what `get` takes from the profiler, or None if the profile is not available yet.

    If building it needs new model calls, this draws an offer to start a run for `methods` and
    `tasks`, or that run's progress.
    """
    try:
        with st.spinner("Building the profile"):
            made = get(chosen.profiler())
        if chosen.stored and isinstance(made, Profile) and made not in chosen.stored.profiles:
            st.caption("The browsed run does not hold this profile, so it is today's.")
        return made
    except InvalidReply as error:
        st.warning(plain(f"No profile could be built. {error}"), icon=":material/report:")
        call_button(error.calls, key=f"unusable-{chosen.profile_engine.name}-{methods}")
        _offer_again(chosen, methods)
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


def _offer_again(chosen: Choices, methods: Sequence[str]) -> None:
    """Offer to build the profiles once more, after a reply that could not be used."""
    engine = chosen.profile_engine

    def work(context: RunContext) -> list[Profile]:
        profiler = context.profiler(engine, chosen.settings)
        return [profiler.profile(chosen.user, method) for method in methods]

    def loads() -> Sequence[Workload]:
        return chosen.profiler().workloads(engine, [chosen.user], methods, [])

    ask_again(work, loads, key=f"again-{engine.name}-{methods}")


def _offer(chosen: Choices, spec: ProfileSpec) -> None:
    """Offer to start the profile run, or show its progress if it has been started."""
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
    """Show each extraction pass's raw traits as soon as its reply is stored."""
    profiler = chosen.profiler()
    for number, column in enumerate(st.columns(chosen.settings.passes, border=True), 1):
        column.markdown(f"**Pass {number}**")
        try:
            pool = profiler.raw_pool(chosen.user, number)
        except InvalidReply as error:
            column.caption(plain(error))
        except LimitReached:  # the reply has not arrived yet
            column.caption("Reading the history…")
        else:
            column.html(rows_html((raw.text, "") for raw in pool))
