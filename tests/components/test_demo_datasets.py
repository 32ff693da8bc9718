"""The demo shows the built-in datasets, and others only when they are named."""

import os

import pytest
from streamlit.testing.v1 import AppTest

from core.datasets import BUILT_IN, planted
from core.domain import PACKAGE_DIR, TraitscopeError
from core.experiments.profiling.spec import ProfileSpec
from core.reports.stored import run_report, user_report
from core.workspace.demo_workspace import DemoWorkspace


@pytest.fixture
def hidden_run(workspace, small):
    """A run on the dataset `customers`, in a workspace that also has `small`."""
    workspace.datasets.install(small.folder, "small")
    made = planted(users=5, items=100)
    events = made.events.assign(user=made.events["user"] + "@shop.example")
    workspace.datasets.add(events, made.items, name="customers")
    return workspace.run(ProfileSpec(users=("u1@shop.example",), tasks=()), "customers")


def test_a_dataset_and_its_runs_are_hidden_until_it_is_named(home, hidden_run):
    demo = DemoWorkspace(home)
    assert (demo.datasets.names(), demo.runs.list()) == (list(BUILT_IN), [])
    for reach in (
        lambda: demo.datasets.open("customers"),
        lambda: demo.dataset_of(hidden_run),
        lambda: run_report(demo, hidden_run.id),
        lambda: user_report(demo, "customers", "u1@shop.example"),
    ):
        with pytest.raises(TraitscopeError):
            reach()
    named = DemoWorkspace(home, ["customers"])
    assert named.datasets.names() == [*BUILT_IN, "customers"]
    assert named.dataset_of(named.runs.get(hidden_run.id)).name == "customers"


def test_the_pages_show_only_what_the_command_names(cli, hidden_run, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr(os, "execv", lambda *_: None)
    monkeypatch.setattr("subprocess.call", lambda _: 0)
    monkeypatch.setattr("components.shell.demo.preparation_of", lambda chosen: None)
    assert cli("app", "--dataset", "small").code == 2
    assert cli("app", "--demo", "--dataset", "absent").code == 2
    assert cli("app", "--demo", "--dataset", "small").code == 0
    for page in ("runs", "data"):
        app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=60)
        app.query_params.update(dataset="small", run=hidden_run.id, show=hidden_run.id)
        app.switch_page(f"pages/{page}.py").run()
        assert not app.exception
        assert app.sidebar.selectbox[0].options == [*BUILT_IN, "small"]
        shown = " ".join(str(getattr(element, "proto", "")) for element in app.main)
        assert "customers" not in shown and "shop" not in shown
