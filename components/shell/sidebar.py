"""The sidebar: the choices that all pages share, and the links between pages."""

from collections.abc import Mapping

import streamlit as st

from core.datasets import Dataset
from core.domain import EngineSpec
from core.tasks import TASKS
from core.tasks.table import task_title

from ..common.text import plain
from . import views
from .address import bound
from .choices import USERS_LISTED, Choices, link


def draw(chosen: Choices, sections: Mapping[str, Mapping[str, tuple[str, str]]]) -> None:
    """Draw the sidebar. `sections` maps each heading to its pages' titles and icons."""
    with st.sidebar:
        _pickers(chosen)
        with st.container(gap=None, key="navigation"):
            for heading, pages in sections.items():
                st.caption(heading)
                for name, (title, icon) in pages.items():
                    link(name, title, icon=f":material/{icon}:", **views.last(name, chosen))
        if chosen.workspace.demo:
            st.badge("Demo mode: read only", icon=":material/lock:", color="gray")


def _pickers(chosen: Choices) -> None:
    space = chosen.workspace
    name = chosen.dataset.name
    datasets = list(dict.fromkeys([*space.datasets.names(), name]))
    st.selectbox(
        "Dataset", datasets, **bound("dataset", name, clears=(*chosen.of_dataset, "instance"))
    )
    users = _first_users(chosen.dataset, str(chosen.dataset.folder))
    if chosen.run and chosen.run.paid:  # other users would have to be paid for
        users = chosen.run_users or users
    st.selectbox(
        "User",
        users if chosen.user in users else [chosen.user, *users],
        accept_new_options=chosen.dataset.n_users > len(users),
        **bound("user", chosen.user, clears=("instance",)),
    )
    task = bound("task", chosen.task, clears=("instance",))
    st.selectbox("Task", list(TASKS), format_func=task_title, **task)
    engines = [e.name for e in (EngineSpec(), *space.engines.list(), chosen.engine)]
    with st.container(horizontal=True, wrap=False, gap="xsmall", vertical_alignment="bottom"):
        st.selectbox("Engine", list(dict.fromkeys(engines)), **bound("engine", chosen.engine.name))
        _settings(chosen)
    if chosen.run:
        st.button(
            plain(f"Browsing run {chosen.run.id}"),
            icon=":material/close:",
            icon_position="right",
            help="Pages use this run's data and settings. Click to go back to your own.",
            on_click=_leave_run,
            width="stretch",
        )


def _leave_run() -> None:
    st.query_params.pop("run", None)


def _settings(chosen: Choices) -> None:
    panel = st.popover(
        ":material/tune:",
        help="Profile settings",
        disabled=bool(chosen.run),
        key="profile-settings",
        on_change="rerun",
    )
    if not panel.open:
        return
    settings = chosen.settings
    with panel:
        st.number_input(
            "Window",
            1,
            500,
            help="How many of the latest training events a profile is built from.",
            **bound("window", settings.window),
        )
        st.number_input(
            "Standouts",
            0,
            20,
            help="How many earlier best and worst ratings are added to the window.",
            **bound("standouts", settings.standouts),
        )
        st.radio(
            "Decision path",
            ["template", "generated"],
            captions=["The same four steps for everyone", "Planned by the engine for this dataset"],
            **bound("path", settings.path),
        )
        st.number_input("Seed", step=1, **bound("seed", settings.seed))
        st.toggle(
            "Hide titles",
            help="The control for a model that has memorised the dataset.",
            **bound("hide_titles", settings.hide_titles),
        )


@st.cache_resource(max_entries=8, show_spinner=False)
def _first_users(_dataset: Dataset, folder: str) -> list[str]:
    return list(_dataset.search_users("", USERS_LISTED)["user"])
