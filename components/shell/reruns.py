"""Keeps a click from being undone by a page that is rerunning itself.

Streamlit has no public way to do this, so this module uses its internals, and `requirements.txt`
allows only the release that they were tested on. Run the browser tests before raising that cap.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread

import streamlit as st
from streamlit.runtime.scriptrunner import RerunException, get_script_run_ctx

_RESTARTING = "restarting-thread"


@contextmanager
def clicks_win() -> Iterator[None]:
    """Give a click priority over `st.rerun`. This wraps the router and each polling fragment.

    Streamlit answers a click in a new thread and stops the old one. If that one has just called
    `st.rerun`, it still writes its page and query to the session before it stops. So the new
    thread waits for it, and then writes its own again.
    """
    context = get_script_run_ctx()
    earlier = st.session_state.get(_RESTARTING)
    if context and context.script_requests and earlier not in (None, current_thread()):
        earlier.join()
        click = context.script_requests._rerun_data  # the one record that is this thread's own
        with context.session_state.query_params() as params:
            params.populate_from_query_string(context.query_string)
            context.pages_manager.set_script_intent(click.page_script_hash, click.page_name)
    st.session_state[_RESTARTING] = None
    try:
        yield
    except RerunException:
        st.session_state[_RESTARTING] = current_thread()
        raise
