"""The command in a process of its own, on an awkward console."""

import json
import os
import subprocess
import sys

import pytest

from core.domain import PACKAGE_DIR, VERSION
from core.workspace.transfer.profiles import import_profiles

CTRL_C_WHILE_LOADING = """
import signal, sys
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "sqlite3":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
signal.signal(signal.SIGINT, signal.default_int_handler)
from core.cli import main
main(["runs", "list"])
"""


def python(*words, **environment):
    command, env = [sys.executable, *words], os.environ | environment
    return subprocess.run(command, cwd=PACKAGE_DIR, env=env, capture_output=True, check=False)


def loaded_by(*words):
    ended = python("-X", "importtime", "-m", "core.cli", *words)
    return ended, {line.rpartition("|")[2].strip() for line in ended.stderr.decode().splitlines()}


def test_a_runs_help_loads_nothing_that_only_the_run_needs():
    ended, loaded = loaded_by("evaluate", "--help")
    assert b"Money and time:\n  --concurrency" in ended.stdout.replace(b"\r", b"")
    assert "typer" in loaded
    assert not loaded & {"pandas", "scipy", "pyarrow", "jinja2", "rich.markdown"}


def test_listing_runs_loads_no_large_library(workspace):
    run = workspace.runs.create(kind="evaluate", title="A stored run", spec={})
    ended, loaded = loaded_by("runs", "list")
    assert run.id in ended.stdout.decode() and "typer" in loaded
    assert not loaded & {"pandas", "scipy", "numpy", "pyarrow", "jinja2"}


@pytest.mark.parametrize(("flag", "printed"), [("--help", "evaluate"), ("--version", VERSION)])
def test_help_and_version_load_no_large_library(flag, printed):
    ended, loaded = loaded_by(flag)
    assert ended.returncode == 0 and "typer" in loaded
    assert printed in ended.stdout.decode() and b"<bool>" not in ended.stdout
    large = {"pandas", "numpy", "pyarrow", "plotly", "duckdb", "openai", "anthropic"}
    assert not loaded & large


def test_ctrl_c_during_start_up_exits_quietly():
    ended = python("-c", CTRL_C_WHILE_LOADING)
    assert (ended.returncode, ended.stderr) == (130, b"")


def test_an_ascii_console_shows_what_it_can_and_files_stay_whole(workspace, small, tmp_path):
    workspace.datasets.install(small.folder, "small")
    (tmp_path / "p.csv").write_text("user,text\nu1,Loves 寿司\n", "utf-8")
    import_profiles(workspace, tmp_path / "p.csv", "寿司", "small")
    command, ascii_only = ("-m", "core.cli", "profiles"), {"PYTHONIOENCODING": "ascii"}
    listed = python(*command, "list", "--dataset", "small", **ascii_only)
    assert listed.returncode == 0 and b"??" in listed.stdout
    exported = python(*command, "export", "--dataset", "small", "--method", "寿司", **ascii_only)
    assert json.loads(exported.stdout)["text"] == "Loves 寿司"
