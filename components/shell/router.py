"""The list of pages, and the frame around each."""

from functools import partial
from importlib import import_module

import streamlit as st

from core.runs.kinds import KINDS, kind_named

from ..common.errors import explained
from ..common.web import asset, asset_path
from . import choices, demo, sidebar, views
from .one_person import has_users_for
from .reruns import clicks_win

SECTIONS = {
    "One user": {
        "users": ("Users", "person_search"),
        "profile": ("Profile", "merge"),
        "decisions": ("Decisions", "conversion_path"),
        "compare": ("Compare", "view_column"),
    },
    "Many users": {
        "segments": ("Segments", "bubble_chart"),
        "evaluate": ("Evaluate", "leaderboard"),
        "bias": ("Bias", "balance"),
        "simulate": ("Simulate", "science"),
        "dynamics": ("Dynamics", "ssid_chart"),
        "audit": ("Audit", "fact_check"),
    },
    "Workspace": {
        "data": ("Data", "database"),
        "methods": ("Methods", "edit_note"),
        "models": ("Models", "neurology"),
        "runs": ("Runs", "history"),
    },
}
# The pages that need many users, each with its kind of run.
_MANY_USER_PAGES = {"segments": "segments", "bias": "study", "simulate": "simulate"}


@clicks_win()
def route() -> None:
    """Register the pages with Streamlit, and run the one that the URL names."""
    # A Material icon for the tab, or for a page, would be fetched from Google.
    st.set_page_config(page_icon=asset("icon.svg"), layout="wide", initial_sidebar_state=250)
    pages = {
        name: st.Page(partial(_show, name), title=title, url_path=name)
        for section in _sections().values()
        for name, (title, _) in section.items()
    }
    home = st.Page(_home, title="Traitscope", default=True, visibility="hidden")
    st.session_state["pages"] = pages
    st.navigation([home, *pages.values()], position="hidden").run()


def _pageless_kinds() -> list[str]:
    """List the kinds of run that name no page, and so get the standard one."""
    return [name for name in KINDS if not kind_named(name).page]


def _sections() -> dict[str, dict[str, tuple[str, str]]]:
    """Give the title and icon of every page, under the sidebar's headings."""
    standard = {name: (name.capitalize(), "experiment") for name in _pageless_kinds()}
    return SECTIONS | {"Many users": SECTIONS["Many users"] | standard}


def _render(name: str, chosen: choices.Choices) -> None:
    if name not in _pageless_kinds():
        import_module(f"pages.{name}").render()
    elif has_users_for(chosen, name):
        from ..runs.view import run_page

        run_page(chosen, name)


def _home() -> None:
    # A default page can't also have an address of its own, and `users` needs both.
    st.switch_page(st.session_state["pages"]["users"], query_params=st.query_params.to_dict())


def _show(name: str) -> None:
    """Draw a page inside the shared frame of styles, sidebar and error handling."""
    st.html(f"<style>{asset('app.css')}</style>")
    with st.container(key="scripts"):
        st.html(f"<script>{asset('save_charts.js')}</script>", unsafe_allow_javascript=True)
    st.logo(str(asset_path("logo.svg")), size="large")
    problems = st.container()
    with explained():
        with problems:
            chosen = choices.read()
        views.remember(name, chosen)
        sidebar.draw(chosen, _sections())
        if name in _MANY_USER_PAGES and not has_users_for(chosen, _MANY_USER_PAGES[name]):
            return
        _render(name, chosen)
        views.remember(name, chosen)  # again, without what the page found unknown
        demo.preparation_of(chosen)  # it starts only now, so that the first page is not held up
