"""Shows the exact prompts and replies behind a trait or a decision."""

from collections.abc import Sequence

import streamlit as st

from core.runs.wording import cost_text

from ..shell.choices import workspace
from .text import plain, section


def call_button(keys: Sequence[str], *, key: str, label: str = "Prompt and reply") -> None:
    """Draw a button that opens the model calls with these keys, if there are any."""
    if keys and st.button(label, key=key, type="tertiary", icon=":material/forum:"):
        open_calls(keys)


def open_calls(keys: Sequence[str] | None) -> None:
    """Open a dialog with the calls, if there are any."""
    if keys:
        _dialog(tuple(dict.fromkeys(keys)))


@st.dialog("Prompt and reply", width="large")
def _dialog(keys: Sequence[str]) -> None:
    for key in keys:
        show_call(key)


def show_call(key: str) -> None:
    """Show one stored model call: its cost, its prompt, its reply and its settings."""
    call = workspace().calls.get(key)
    if call is None:
        st.info("This call is not stored in this workspace.")
        return
    tokens = f"{call.input_tokens:,} tokens in, {call.output_tokens:,} out"
    took = f"in {call.batch}, at half price" if call.batch else f"{call.latency:.1f} s"
    section(
        f"{call.purpose.capitalize()} · {call.engine}",
        f"{tokens} · {took} · {cost_text(call.cost)}",
    )
    prompt, reply = st.columns(2)
    with prompt.container(height=600, border=False):
        for message in call.messages:
            st.caption(plain(message.role.capitalize()))
            st.code(message.content, language=None, wrap_lines=True)
    with reply.container(height=600, border=False):
        st.caption("Reply")
        st.code(call.reply, language=None, wrap_lines=True)
        st.caption("Settings as sent")
        st.json(call.sent, expanded=1)
