"""The editor of a method's file, with its diff and prompt preview, and the list of methods."""

import pandas as pd
import streamlit as st

from core.domain import EngineSpec, TraitscopeError, method_name
from core.engines import EDITABLE_PROMPTS
from core.profiles import METHODS
from core.profiles.methods import parts_of
from core.profiles.named.drafts import difference
from core.profiles.named.method import BrokenMethod, NamedMethod
from core.profiles.named.preview import filled_in
from core.workspace.methods import Methods

from ..common.launch import launch
from ..common.tables import table
from ..common.text import plain
from ..runs.form import preset
from ..shell import address, choices
from ..shell.choices import Choices

_HEIGHT = 440
_PANES = {"difference": "Difference", "prompt": "Filled-in prompt"}


def editor(chosen: Choices, library: Methods, drafts: dict[str, str], source: str) -> None:
    """Draw the editor for the method `source`, with a diff or a filled-in prompt beside it.

    `drafts` keeps each method's unsaved text while other views are open.
    """
    key = f"method-text-{source}"
    st.session_state.setdefault(key, drafts[source])
    left, right = st.columns(2)
    # The callback keeps an edit even if the click that ends it opens another view.
    text = left.text_area(
        "The method's file (Ctrl+Enter applies an edit)",
        key=key,
        height=_HEIGHT + 40,
        on_change=lambda: drafts.update({source: st.session_state[key]}),
    )
    try:
        method = library.check(text, chosen.dataset)
    except BrokenMethod as error:
        right.error(plain(error.fault), icon=":material/error:")
        if error.excerpt:
            right.code(error.excerpt, language=None, wrap_lines=True)
        return
    except TraitscopeError as error:
        right.error(plain(error), icon=":material/error:")
        return
    with right:
        with st.container(horizontal=True):
            pane = address.view_switch("pane", list(_PANES), _PANES.__getitem__)
            _save(chosen, library, method, drafts, source)
        with st.container(height=_HEIGHT - 16, border=False):
            if pane == "prompt":
                _preview(chosen, method)
                return
            for note in method.notes:
                st.info(plain(note), icon=":material/info:")
            if changed := difference(method):
                st.code(changed, language="diff", wrap_lines=True)
            else:
                st.caption(f"So far it is the same as {method_name(method.based_on)}.")


def _save(
    chosen: Choices, library: Methods, method: NamedMethod, drafts: dict[str, str], source: str
) -> None:
    stored = library.latest().get(method.name)
    if stored and stored.version == method.version:
        pair = f"{method.based_on},{method.name}"
        choices.link("compare", "Compare", icon=":material/view_column:", methods=pair)
        spec = preset(chosen, "evaluate", methods=(method.based_on, method.name))
        if run := launch("Evaluate", spec, chosen.dataset, key="evaluate-method", primary=False):
            choices.go("evaluate", run=run.id)
        return
    if stored and method.name != source:
        st.warning(plain(f"There is a method called {method.name}. Saving makes this its latest."))
    label = "Save version" if stored else "Save"
    demo = chosen.workspace.demo
    hint = "Saving is off in demo mode." if demo else None
    if st.button(label, type="primary", key="save-method", disabled=demo, help=hint):
        library.add(method.text, chosen.dataset)
        for name in (source, method.name):
            drafts.pop(name, None)
            st.session_state.pop(f"method-text-{name}", None)
        st.session_state["method-done"] = f"Saved {method.name}, version {method.version}."
        st.query_params["method"] = method.name
        st.rerun()


def _preview(chosen: Choices, method: NamedMethod) -> None:
    used = [p for p in parts_of(method.based_on) if p in EDITABLE_PROMPTS and p != "shared"]
    edited = next((name for name, _ in method.wording.replaced if name in used), used[0])
    prompt = address.read("prompt", used, edited, elsewhere=EDITABLE_PROMPTS)
    st.selectbox("Prompt", used, **address.bound("prompt", prompt, among=used))
    profiler = chosen.context().profiler(EngineSpec(), chosen.settings)
    messages = filled_in(profiler, method, prompt, chosen.user, chosen.task)
    st.caption("Nothing is sent. The history is this user's; traits and candidates are examples.")
    for role, message in zip(("System", "User"), messages, strict=True):
        st.caption(role)
        st.code(message, language=None, wrap_lines=True)


def listing(library: Methods) -> None:
    """Draw a table of all methods, and controls that download or delete a saved one."""
    saved = library.latest()
    rows = [
        (name, m.about, method_name(m.based_on), ", ".join(m.changes) or "nothing", m.version)
        for name, m in saved.items()
    ]
    rows += [(method_name(name), m.about, "built in", "", "") for name, m in METHODS.items()]
    columns = ["Name", "About", "Based on", "Changes", "Version"]
    table(pd.DataFrame(rows, columns=columns), "methods", height="content")
    if not saved:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Saved method", list(saved), width=220)
        versions = {method.version: method for method in reversed(library.versions(name))}
        version = st.selectbox("Version, latest first", list(versions), width=180)
        st.download_button("Download", versions[version].text, f"{name}.toml", on_click="ignore")
        with st.popover("Delete"):
            st.write("This deletes all its versions. Runs keep those that they used.")
            if st.button(plain(f"Delete {name}"), key="delete-method"):
                library.delete(name)
                st.session_state["method-done"] = f"Deleted {name}."
                st.query_params.pop("method", None)
                st.rerun()
