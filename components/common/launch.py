"""Starts, resumes and watches runs. Nothing is paid for without an estimate and a click."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar, cast

import streamlit as st

from core.datasets import Dataset
from core.domain import InvalidReply, LimitReached, Workload
from core.llm import CostEstimate, Limits, estimate, load_prices
from core.runs.context import RunContext
from core.runs.methods.own_methods import is_function
from core.runs.pins import CannotResume
from core.runs.spec import RunSpec
from core.runs.wording import progress_text, unfinished_text, waiting_text
from core.workspace import Run

from ..shell.choices import current, review_readers, workspace
from ..shell.reruns import clicks_win
from .confirmation import ask_caps, confirm_limits, confirm_sending
from .errors import explained
from .keys import held_keys
from .text import plain

T = TypeVar("T")

_REMAINING = "estimate-of-the-rest"


def launch(
    label: str, spec: RunSpec, dataset: Dataset | None, *, key: str, primary: bool = True
) -> Run | None:
    """Draw a button that starts a run in the background, after a confirmation if it is paid.

    Returns the run on the Streamlit rerun that started it, and None otherwise. Use `watch` to show
    its progress.
    """
    space = workspace()
    readers = review_readers(dataset) if dataset else set()
    spec = spec.sending_reviews(lambda engine: engine.name in readers)
    limits = _start_button(
        label, lambda: space.estimate(spec, dataset), key, primary=primary, dataset=dataset
    )
    if limits is None:
        return None
    return space.start(spec, dataset, limits=limits, keys=held_keys())


def resume(run: Run, *, key: str) -> bool:
    """Draw a button that continues an unfinished run, and return whether it just did."""
    space = workspace()
    key = f"{key}-{run.id}"
    label = "Collect and continue" if run.waiting else "Resume"
    limits = _start_button(
        label, lambda: _remaining_estimate(run, retry=False), key, primary=True, run=run
    )
    if limits:
        space.resume_in_background(run.id, limits=limits, keys=held_keys())
    return limits is not None


def retry(run: Run) -> None:
    """Draw a button that asks the model again wherever a run's answers were unusable."""
    if _needs_command_line(run, "retry"):
        return
    space = workspace()
    key = f"retry-{run.id}"
    forecast = partial(_remaining_estimate, run, retry=True)
    if limits := _start_button("Ask again", forecast, key, primary=False, run=run, retry=True):
        space.reopen(run.id)
        space.resume_in_background(run.id, limits=limits, keys=held_keys())
        st.rerun()


def _remaining_estimate(run: Run, *, retry: bool) -> CostEstimate:
    """Estimate the cost of finishing a run.

    Estimating replays the stored calls, which is slow, so the result is cached in the session.
    """
    space = workspace()
    version = (run.id, run.revision, retry, load_prices(space.prices))
    cached_version, expected = st.session_state.get(_REMAINING, (None, None))
    if cached_version != version:
        expected = space.estimate_rest(run.id, retry=retry, batch=False)
        st.session_state[_REMAINING] = (version, expected)
    return cast(CostEstimate, expected)


def _needs_command_line(run: Run, command: str) -> bool:
    """Return whether the run uses Python functions. If so, show the command to use."""
    if needed := any(map(is_function, run.settings.code_names)):
        st.caption("A page never loads Python functions. Continue it from the command line:")
        st.code(f"traitscope runs {command} {run.id}", language=None)
    return needed


def refused() -> bool:
    """Return whether model calls are forbidden here. If so, show the reason."""
    if reason := current().refusal:
        st.info(reason, icon=":material/lock:")
    return bool(reason)


def _start_button(
    label: str,
    forecast: Callable[[], CostEstimate],
    key: str,
    *,
    primary: bool,
    dataset: Dataset | None = None,
    run: Run | None = None,
    retry: bool = False,
) -> Limits | None:
    """Draw a start button and, if the work calls a model, the confirmation that follows it.

    Returns the limits on the Streamlit rerun in which the user agreed, and None otherwise.
    """
    asking = f"confirming-{key}"
    button = st.empty()
    demo = workspace().demo
    clicked = button.button(
        label,
        key=key,
        type="primary" if primary else "secondary",
        icon=":material/play_arrow:",
        disabled=demo,  # a new run would change what the next visitor sees
        help="New runs are off in demo mode." if demo else None,
    )
    if not clicked and not st.session_state.get(asking):
        return None
    st.session_state[asking] = False
    try:
        expected = forecast()
    except CannotResume as error:
        st.warning(plain(str(error).removesuffix(error.command)), icon=":material/block:")
        st.code(error.command, language=None, wrap_lines=True)
        return None
    if not expected.most_calls:
        return Limits() if clicked else None
    if refused():
        return None
    button.empty()
    with st.container(border=True):
        limits = confirm_limits(expected, key, run, retry)
        confirm_sending(expected, workspace().dataset_of(run) if run else dataset, key, run)
        with st.container(horizontal=True):
            agreed = st.button("Confirm and start", key=f"{key}-confirm", type="primary")
            st.button(
                "Not now", key=f"{key}-decline", on_click=st.session_state.pop, args=(asking, None)
            )
    st.session_state[asking] = not agreed
    return limits if agreed else None


@st.fragment(run_every=1)
@clicks_win()
def watch(run_id: str, extra: Callable[[], None] | None = None) -> None:
    """Show an active run's live progress and a Cancel button. Reload the page when it ends."""
    with explained():
        run = workspace().runs.get(run_id, summary=False)
        if not run.active:
            st.rerun()
        _progress_card(run, "cancel")
        if extra:
            extra()


def _progress_card(run: Run, key: str) -> None:
    """Draw a run's progress bar. While it waits for a batch, the bar shows the batch."""
    waiting = run.waiting
    share = (waiting.answered or 0) / waiting.calls if waiting else run.progress
    state = "starting" if run.status == "queued" else progress_text(run)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.progress(share, plain(f"{run.title}: {state}"))
            if not workspace().demo:
                _cancel_button(run, f"{key}-{run.id}")
        if waiting:
            st.caption(plain(waiting_text(run)))


def _cancel_button(run: Run, key: str) -> None:
    """Draw Cancel, or Abandon if the run is already stopping and has calls in flight.

    They are separate buttons, so that a double click on Cancel loses no reply.
    """
    space = workspace()
    kept = "The provider stops the batch. The replies that it has by then are billed, and kept."
    if run.active and run.finishing:
        unread = "The provider may still bill them, and resuming makes them again."
        if st.button("Abandon them", key=f"abandon-{run.id}", help=unread):
            space.runs.cancel(run.id, abandon=True)
    elif st.button("Cancel", key=key, icon=":material/stop:", help=kept if run.waiting else None):
        if not run.active:
            space.cancel(run.id, keys=held_keys(), wait=False)
            st.rerun()
        space.runs.cancel(run.id, abandon=False)
        st.toast("Stopping. What has finished is kept.")


def unfinished(run: Run, *, key: str = "resume") -> None:
    """Say why a run did not finish, and offer to resume it."""
    if run.waiting:
        _progress_card(run, f"{key}-cancel")
        message = run.message
    else:
        message = f"{run.title} is {unfinished_text(run)}. {run.message}"
    if message:
        st.warning(plain(message), icon=":material/pause:")
    if not _needs_command_line(run, "resume") and resume(run, key=key):
        st.rerun()


def paid(
    label: str,
    work: Callable[[RunContext], T],
    loads: Callable[[], Sequence[Workload]],
    *,
    key: str,
    capped: bool = False,
) -> T | None:
    """Return the result of `work`, asking for confirmation first if it needs new model calls.

    Returns None until the user has agreed. `loads` gives the calls to estimate, and `capped` adds
    fields for spending caps.
    """
    try:
        return work(current().context())
    except LimitReached:
        return _on_a_click(label, work, loads, key, capped=capped)


def ask_again(
    work: Callable[[RunContext], object], loads: Callable[[], Sequence[Workload]], *, key: str
) -> None:
    """Offer to repeat `work`, with a new call in place of each stored reply that was unusable."""
    try:
        if _on_a_click("Ask again", work, loads, key, asks_again=True) is not None:
            st.rerun()
    except InvalidReply:
        st.rerun()  # the page then shows the new reply's fault


def _on_a_click(
    label: str,
    work: Callable[[RunContext], T],
    loads: Callable[[], Sequence[Workload]],
    key: str,
    *,
    capped: bool = False,
    asks_again: bool = False,
) -> T | None:
    """Show an estimate and a button, and do the work in the rerun in which that is clicked."""
    chosen = current()
    space = chosen.workspace
    if refused():
        return None
    offer = st.empty()
    expected = estimate(loads(), space.prices)
    with offer.container(border=capped):
        st.caption(plain(expected.sentence))
        limits = ask_caps(expected, key) if capped else None
        allowed = confirm_sending(expected, chosen.dataset, key)
        clicked = st.button(
            label, key=key, type="primary", icon=":material/paid:", disabled=not allowed
        )
    if not clicked:
        return None
    try:
        with st.spinner("Asking the model", show_time=True):
            session = space.session(limits, held_keys(), asks_again=asks_again, expected=expected)
            result = work(space.lab(chosen.dataset, session))
    except LimitReached as error:
        st.warning(plain(f"{error} The replies so far are kept: click again to go on."))
        return None
    offer.empty()
    return result
