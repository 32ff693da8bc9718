"""What any released version stored opens whole."""

import json
from pathlib import Path

import pytest

from core import Workspace, export_run, import_profiles, import_run, run_report
from core.workspace.transfer.profiles import list_profiles
from tests.fixtures.contents import contents, restore

FORMATS = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))
pytestmark = pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)


@pytest.fixture
def old(folder, home):
    return restore(folder, home)


def test_the_workspace_holds_all_that_it_held(folder, old):
    held, found = json.loads((folder / "contents.json").read_text()), contents(old)
    for run in found["runs"].values():  # an upgrade spells out what used to be the default
        run["record"][2] = run["record"][2].removesuffix(" --standouts 0")
        run["record"][2] = run["record"][2].removesuffix(" --negatives uniform")
    assert found == held


def test_a_command_from_before_the_fair_default_still_asks_for_the_papers_test(old):
    for run in old.runs.list("evaluate"):
        assert ("--negatives uniform" in run.command) == (run.spec["negatives"] == "uniform")


def test_earlier_profiles_are_listed_with_their_settings(old):
    built = list_profiles(old, old.datasets.open("games"))
    assert any(row["settings"].get("window") == 6 for row in built)


def test_every_run_still_gives_its_report_and_its_file(old, tmp_path):
    colleague = Workspace(tmp_path / "colleague")
    for run in old.runs.list():
        assert run.id in run_report(old, run.id)
        export_run(old, run.id, tmp_path / "run.zip")
        import_run(colleague, tmp_path / "run.zip")
        assert colleague.runs.get(run.id).results == old.runs.get(run.id).results


def test_the_files_that_were_handed_over_still_import(folder, old, tmp_path):
    colleague = Workspace(tmp_path / "colleague")
    import_run(colleague, folder / "run.zip")
    [run] = colleague.runs.list()
    assert colleague.runs.get(run.id).results == old.runs.get(run.id).results

    import_profiles(old, folder / "profiles.jsonl", name="again")
    fingerprint = old.datasets.open("games").fingerprint
    assert old.profiles.members(fingerprint, "again") == old.profiles.members(fingerprint, "mine")
