"""What if the method were different? The methods, and an editor with a diff."""

import streamlit as st

from components.common.errors import explained
from components.common.text import header, lead, plain
from components.methods.editing import editor, listing
from components.methods.trying import side_by_side
from components.shell import address, choices
from components.shell.router import route
from core.domain import method_name
from core.profiles.named.method import BASES
from core.workspace.methods import Methods

_VIEWS = {"edit": "Edit", "try": "Try it on this user", "list": "All methods"}


def render() -> None:
    """Draw the Methods page."""
    chosen = choices.current()
    library = Methods(chosen.workspace)
    saved = library.latest()
    header("What if the method were different?", chosen.subtitle)
    lead("Change a method's prompts, paths or settings, and save it to test it under its own name.")
    options = [*saved, *BASES]
    source = address.read("method", options, "apg")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Method",
            options,
            format_func=lambda name: name if name in saved else f"A copy of {method_name(name)}",
            width=260,
            label_visibility="collapsed",
            **address.bound("method", source, among=options),
        )
        view = address.view_switch("view", list(_VIEWS), _VIEWS.__getitem__)
    if done := st.session_state.pop("method-done", ""):
        st.success(plain(done))
    drafts = st.session_state.setdefault("method-drafts", {})
    if source not in drafts:
        unused = next(n for n in range(1, len(saved) + 2) if f"my-{source}-{n}" not in saved)
        own = saved.get(source)
        drafts[source] = own.text if own else library.new(f"my-{source}-{unused}", source)
    with explained():
        if view == "list":
            listing(library)
        elif view == "try":
            side_by_side(chosen, library.check(drafts[source], chosen.dataset))
        else:
            editor(chosen, library, drafts, source)


if __name__ == "__main__":
    route()
