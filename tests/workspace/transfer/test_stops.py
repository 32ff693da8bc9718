"""An export or import that fails or is stopped leaves things as they were."""

import os
import subprocess
import sys

import pytest

from core import Workspace, export_run, import_run
from core.cli.output import write_files
from core.domain import PACKAGE_DIR
from core.domain.files import replacing
from core.experiments.profiling.spec import ProfileSpec

KILLED_EXPORT = """
import os, pathlib, sys
from core.domain.files import replacing
with replacing(pathlib.Path(sys.argv[1])):
    os._exit(9)
"""
KILLED_IMPORT = """
import os, sys
from core import Workspace, import_run
workspace = Workspace(sys.argv[1])
workspace.runs.insert = lambda *_: os._exit(9)
import_run(workspace, sys.argv[2])
"""


@pytest.fixture
def run(workspace, small):
    data = workspace.datasets.install(small.folder, "small")
    return workspace.run(ProfileSpec(users=("u1",), methods=("recent",), tasks=()), data)


def full(*_):
    raise OSError(28, "No space left on device")


def folders(home):
    return [path.name for path in (home / "datasets").rglob("*") if path.is_dir()]


@pytest.mark.parametrize(
    "command",
    [
        "runs export {}",
        "runs report {}",
        "profiles export --dataset small --method recent",
    ],
)
def test_a_failed_export_keeps_the_earlier_file(run, cli, tmp_path, monkeypatch, command):
    (out := tmp_path / "out" / "file").parent.mkdir()
    out.write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    failed = cli(*command.format(run.id).split(), "--out", out)
    assert failed.code == 2 and "disk is full" in failed.err
    assert [path.read_text() for path in out.parent.iterdir()] == ["earlier"]


def test_a_file_changes_only_when_whole_and_keeps_its_link_and_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("earlier")
    real.chmod(0o600)
    link.symlink_to(real)
    with replacing(link) as file:
        file.write(b"later")
        file.flush()
        assert real.read_text() == "earlier"
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "later",
        0o600,
    )


def test_the_next_export_clears_a_killed_ones_draft_and_no_other_file(tmp_path):
    command = [sys.executable, "-c", KILLED_EXPORT, tmp_path / "killed"]
    assert subprocess.run(command, cwd=PACKAGE_DIR, check=False).returncode == 9
    assert len(list(tmp_path.iterdir())) == 1
    (tmp_path / ".theirs.0123abcd.part").touch()
    with replacing(tmp_path / "first"), replacing(tmp_path / "second"):
        pass
    assert {path.name for path in tmp_path.iterdir()} == {
        ".theirs.0123abcd.part",
        "first",
        "second",
    }


def test_a_folder_gets_all_its_files_or_none(tmp_path):
    with pytest.raises(OSError, match="missing"):
        write_files(tmp_path / "out", {"a.csv": "a", "missing/b.csv": "b"})
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("stop", ["interrupted", "killed"])
def test_a_stopped_import_leaves_no_dataset_and_no_folder(workspace, run, tmp_path, stop):
    export_run(workspace, run.id, file := tmp_path / "run.zip")
    colleague = Workspace(tmp_path / "colleague")
    names = colleague.datasets.names()
    if stop == "killed":
        command = [sys.executable, "-c", KILLED_IMPORT, colleague.home, file]
        assert subprocess.run(command, cwd=PACKAGE_DIR, check=False).returncode == 9
        colleague = Workspace(colleague.home)
    else:

        def interrupt(*_):
            raise KeyboardInterrupt

        with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(colleague.runs, "insert", interrupt)
            import_run(colleague, file)
    assert (colleague.datasets.names(), folders(colleague.home)) == (names, [])
    assert import_run(colleague, file).run.dataset_name == "small"
