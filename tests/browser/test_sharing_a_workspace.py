import os
import subprocess
import sys

from core.workspace import Workspace
from tests.browser import driver
from tests.browser.driver import choose, main_text, problems, serve, visit


def test_five_tabs_and_a_command_share_one_workspace(app, app_home, tab):
    words = ["evaluate", "--dataset", "planted", "--users", "40", "--runs", "1", "--seed", "77"]
    command = subprocess.Popen(
        [sys.executable, "-m", "core.cli", *words],
        cwd=driver.ROOT,
        env=os.environ | {"TRAITSCOPE_HOME": str(app_home)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
    )
    places = [("planted", "u1"), ("planted", "u2"), *(("movielens-small", u) for u in "234")]
    tabs = [tab, *(tab.context.new_page() for _ in places[1:])]
    for tab, (dataset, user) in zip(tabs, places, strict=True):
        tab.goto(f"{app}/decisions?dataset={dataset}&user={user}")
    for tab in tabs:
        tab.wait_for_selector(".lanes")
    choose(tabs[0], "Task", "Rate")
    choose(tabs[1], "Dataset", "movielens-small")
    del places[1], tabs[1]
    for tab, (dataset, user) in zip(tabs, places, strict=True):
        tab.get_by_role("link", name="Profile").click()
        tab.wait_for_selector(".flow")
        assert f"User {user} of {dataset}" in main_text(tab)
        assert ("task=rating" in tab.url) == (tab is tabs[0])
        assert problems(tab) == []
    assert command.wait() == 0, command.stderr.read()
    [run] = (run for run in Workspace(app_home).runs.list() if run.spec.get("seed") == 77)
    assert (run.status, run.done) == ("finished", 40)


def test_a_damaged_workspace_gets_a_message_not_a_traceback(home, tab):
    home.mkdir()
    (home / "workspace.sqlite").write_bytes(b"junk" * 500)
    with serve(home) as address:
        visit(tab, address, "users")
        [message] = problems(tab)
    assert "is damaged" in message
    assert "Traceback" not in message
