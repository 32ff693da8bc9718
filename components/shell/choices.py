"""The dataset, user, task and engine that every page shares, read from the URL."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn
from urllib.parse import urlencode
from uuid import uuid4

import streamlit as st

from core.datasets import Dataset
from core.domain import EngineSpec, TraitscopeError
from core.domain.engines import engine_label
from core.experiments.explanation.stored_user import StoredUser
from core.profiles import Profiler, ProfileSettings, example_user
from core.profiles.wording import whose
from core.runs.context import RunContext
from core.tasks import TASKS, usual_task
from core.workspace import Run, Workspace, default_home
from core.workspace.demo_workspace import DemoWorkspace
from core.workspace.problems import user_message
from core.workspace.transfer.imported import context_of

from . import address

DEFAULT_DATASET = "movielens-small"
USERS_LISTED = 1000
SETTINGS = ("window", "standouts", "path", "seed", "hide_titles")


@dataclass(frozen=True)
class Choices:
    """The visitor's current selection: a dataset, a user, a task, an engine and profile settings.

    `run` is set while a stored run is being browsed. The dataset, the settings and the profile
    engine are then that run's.
    """

    workspace: Workspace
    dataset: Dataset
    user: str
    task: str
    engine: EngineSpec
    settings: ProfileSettings
    profile_engine: EngineSpec
    run: Run | None = None

    def context(self) -> RunContext:
        """Return a context that replays stored calls, and raises `LimitReached` for new ones."""
        return context_of(self.workspace, self.run, self.dataset)

    @cached_property
    def stored(self) -> StoredUser | None:
        """What the browsed run holds of this user."""
        if not (self.run and self.run.dataset):
            return None
        return StoredUser(self.workspace, self.run, self.user, self.dataset)

    def profiler(self) -> Profiler:
        """Return a profiler, which prefers the browsed run's own profiles and policies."""
        if self.stored:
            return self.stored.profiler(self.profile_engine, self.settings)
        return self.context().profiler(self.profile_engine, self.settings)

    @property
    def run_users(self) -> list[str]:
        """The browsed run's first users, or none if no run is being browsed."""
        return _users_of(self.workspace, self.run, self.dataset)

    def run_methods(self, among: Sequence[str]) -> list[str]:
        """Return the browsed run's methods that are also in `among`."""
        methods = self.run.settings.methods if self.run else ()
        return [method for method in methods if method in among]

    @property
    def refusal(self) -> str:
        """The reason why model calls are forbidden here, or "" if they are allowed."""
        if self.workspace.demo:
            return "This needs model calls that are not stored, and those are off in demo mode."
        own_engines = [EngineSpec(), *self.workspace.engines.list()]
        used_engines = {replace(e, send_reviews=False) for e in (self.engine, self.profile_engine)}
        if self.run and self.run.imported and used_engines - set(own_engines):
            return (
                "The imported run does not hold this, and its sender's model is never called from "
                "here. The run's own decisions can be browsed for nothing. To ask anything new, "
                "connect that model on the Models page, or leave the run."
            )
        return ""

    @property
    def engine_name(self) -> str:
        """The agent's engine as results name it."""
        return self.context().engine(self.engine).name

    @property
    def subtitle(self) -> str:
        """The line under the title of a page about one user, naming the user and engine."""
        text = f"{whose(self.dataset, self.user)} · {engine_label(self.engine_name)}"
        if self.profile_engine != self.engine:
            text += f" · profile by {self.profile_engine.name}"
        return text

    @property
    def of_dataset(self) -> tuple[str, ...]:
        """The parameters to drop on moving to another dataset, whose usual task may differ."""
        return ("user", "run", "task") if self.task == usual_task(self.dataset) else ("user", "run")

    @property
    def params(self) -> dict[str, str]:
        """The query parameters that carry these choices to another page."""
        params = {
            "dataset": self.dataset.name,
            "user": self.user,
            "task": self.task,
            "engine": self.engine.name,
        }
        if self.run:
            return params | {"run": self.run.id}
        usual = ProfileSettings().on(self.dataset)
        changed = {
            name: value
            for name, value in self.settings
            if name in SETTINGS and value != getattr(usual, name)
        }
        return params | {name: str(value) for name, value in changed.items()}


def workspace() -> Workspace:
    """Return the workspace that the pages show, which is read-only in demo mode."""
    demo = os.environ.get("TRAITSCOPE_DEMO") == "1"
    datasets = os.environ.get("TRAITSCOPE_DEMO_DATASETS", "").split(",")
    return _open_workspace(str(default_home()), demo, datasets)


@st.cache_resource(show_spinner=False)
def _open_workspace(home: str, demo: bool, demo_datasets: list[str]) -> Workspace:
    return DemoWorkspace(home, demo_datasets) if demo else Workspace(home)


def review_readers(dataset: Dataset) -> set[str]:
    """Give the names of the engines that this visitor has let read the dataset's review texts."""
    readers: set[str] = st.session_state.setdefault(f"review-readers-{dataset.fingerprint}", set())
    return readers


def current() -> Choices:
    """Return the choices that `read` found for this Streamlit rerun."""
    chosen: Choices = st.session_state["choices"]
    return chosen


def go(page: str, **params: str | None) -> NoReturn:
    """Open another page with the same choices, except for `params`. None drops one."""
    # `st.switch_page` adds two entries to the history, the first being this page under the new
    # query, so Back would not return to this view. Streamlit follows a `popstate` with none.
    move = f"history.pushState({{}}, '', '{page}?{urlencode(_carried(params))}')"
    follow = "dispatchEvent(new PopStateEvent('popstate'))"
    # The comment differs each time, or the browser would not run the script again.
    st.html(f"<script>{move}; {follow} // {uuid4()}</script>", unsafe_allow_javascript=True)
    st.stop()


def link(page: str, label: str, *, icon: str | None = None, **params: str | None) -> None:
    """Draw a link to a page with the same choices, except for `params`. `label` is Markdown."""
    target = st.session_state["pages"][page]
    st.page_link(target, label=label, icon=icon, query_params=_carried(params))


def _carried(params: dict[str, str | None]) -> dict[str, str]:
    """Return the query parameters for another page: the current choices, changed by `params`."""
    carried: dict[str, str | None] = dict(current().params)
    if params.get("dataset", carried["dataset"]) != carried["dataset"]:
        carried |= dict.fromkeys(current().of_dataset)
    return {name: value for name, value in (carried | params).items() if value is not None}


def read() -> Choices:
    """Read the choices from the URL. An unknown value is reported, and its default is used."""
    space = workspace()
    run = _run(space)
    dataset = _dataset(space, run)
    _learn_items(dataset)
    if run and run.dataset not in ("", dataset.fingerprint):
        run = None
    known = {
        spec.name: replace(spec, send_reviews=spec.name in review_readers(dataset))
        for spec in [EngineSpec(), *space.engines.list()]
    }
    of_run = {spec.name: spec for spec in run.settings.agent_engines} if run else {}
    engines = known | of_run
    default_engine = next(iter(of_run or known))
    engine = engines[address.read("engine", list(engines), default_engine)]
    run_tasks = [task for task in TASKS if run and task in run.settings.tasks]
    default_task = run_tasks[0] if run_tasks else usual_task(dataset)
    chosen = Choices(
        workspace=space,
        dataset=dataset,
        user=_user(space, run, dataset),
        task=address.read("task", list(TASKS), default_task),
        engine=engine,
        settings=_settings().on(dataset),
        profile_engine=engine,
    )
    if run:
        chosen = replace(
            chosen,
            run=run,
            settings=run.settings.profile,
            profile_engine=run.settings.profile_engine or engine,
        )
    st.session_state["choices"] = chosen
    missing = {k: v for k, v in chosen.params.items() if k not in st.query_params}
    if missing:
        st.query_params.update(missing)
    return chosen


def _run(space: Workspace) -> Run | None:
    if "run" not in st.query_params:
        return None
    try:
        return space.runs.get(st.query_params["run"], summary=False)
    except TraitscopeError as error:
        address.reject(error, "run", "")
        return None


def _dataset(space: Workspace, run: Run | None) -> Dataset:
    if run and st.query_params.get("dataset", run.dataset_name) == run.dataset_name:
        try:
            if dataset := space.dataset_of(run):
                return dataset
        except TraitscopeError as error:
            address.reject(error, "run", "")
    name = address.read("dataset", space.datasets.names(), DEFAULT_DATASET)
    with st.spinner("Preparing the dataset"):
        try:
            return space.datasets.open(name)
        except TraitscopeError as error:
            if name == DEFAULT_DATASET:
                raise
            address.reject(error, "dataset", DEFAULT_DATASET)
            return space.datasets.open(DEFAULT_DATASET)


def _learn_items(dataset: Dataset) -> None:
    """Learn the dataset's item vectors if they are not stored yet, with a progress bar."""
    bar = None  # created only if there is progress to show

    def show_progress(share: float, text: str) -> None:
        nonlocal bar
        if bar is None:
            bar = st.empty()
        bar.progress(share, text)

    # A damaged file is reported by whichever page needs it.
    with suppress(TraitscopeError):
        dataset.item_vectors(show_progress)
    if bar is not None:
        bar.empty()


def _users_of(space: Workspace, run: Run | None, dataset: Dataset) -> list[str]:
    units = space.runs.unit_names(run.id) if run and run.dataset else ()
    return [user for user in units[:USERS_LISTED] if user in dataset]


def _user(space: Workspace, run: Run | None, dataset: Dataset) -> str:
    user = st.query_params.get("user")
    if user is None:
        run_users = _users_of(space, run, dataset)
        return run_users[0] if run_users else example_user(dataset)
    try:
        dataset.item_positions(user)
    except TraitscopeError as error:
        address.reject(error, "user", example_user(dataset))
        return example_user(dataset)
    return user


def _settings() -> ProfileSettings:
    given = {}
    for name in SETTINGS:
        if name in st.query_params:
            try:
                ProfileSettings.model_validate({name: st.query_params[name]})
                given[name] = st.query_params[name]
            except ValueError as error:
                address.reject(TraitscopeError(user_message(error)), name, "the default")
    return ProfileSettings.model_validate(given)
