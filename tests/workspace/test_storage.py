import json
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.domain import PACKAGE_DIR, Profile, Trait, TraitscopeError
from core.domain.packing import pack
from core.experiments.evaluation.spec import EvaluationSpec
from core.workspace import StorageError, Workspace

WRITER = """
from core.workspace import Workspace
documents = Workspace().documents
for n in range(200):
    documents.keep("process", str(n), {"n": n})
"""


def profile(key, text="Likes maps"):
    return Profile(key, "u", "apg", "data", "embedded", (Trait("t1", text),))


def test_a_version_survives_a_restart_and_never_changes(workspace):
    text = "'); DROP TABLE profiles; -- 🎬"
    workspace.profiles.keep(profile("a", text))
    reopened = Workspace(workspace.home)
    assert reopened.profiles.keep(profile("a", "Another")) == profile("a", text)


def test_half_a_surrogate_pair_survives_packing(workspace):
    workspace.profiles.keep(profile("a", "Cut off at \ud83d"))
    assert Workspace(workspace.home).profiles.find("a") == profile("a", "Cut off at \ud83d")


def test_a_user_takes_under_seven_kilobytes_for_a_task(workspace, small):
    data = workspace.datasets.install(small.folder, "small")
    workspace.run(EvaluationSpec(users=1, tasks=("ranking",)), data)
    sql = " UNION ALL ".join(f"SELECT body FROM {t}" for t in ("profiles", "policies", "units"))
    stored = sum(len(row["body"]) for row in workspace.db.read(sql))
    assert stored < 7_000 < len(json.dumps(workspace.db.bodies(sql))) / 4


@pytest.mark.parametrize("damage", ["substr(body, 1, 40)", "x'0102030405'", "x''", "'{'"])
def test_a_damaged_body_is_explained(workspace, damage):
    workspace.profiles.keep(profile("a"))
    with workspace.db.write() as db:
        db.execute(f"UPDATE profiles SET body = {damage}")
    with pytest.raises(StorageError, match=r"damaged.*backup"):
        workspace.profiles.find("a")


def test_threads_and_another_process_write_at_once(workspace):
    other = subprocess.Popen([sys.executable, "-c", WRITER], cwd=PACKAGE_DIR)

    def write(thread):
        own, n = Workspace(workspace.home), 0
        while n < 40 or (other.poll() is None and thread == 0):
            own.documents.keep("thread", f"{thread}-{n % 40}", {"n": n})
            n += 1

    with ThreadPoolExecutor(5) as pool:
        list(pool.map(write, range(5)))
    assert other.wait() == 0
    assert workspace.db.read("SELECT count(*) AS n FROM documents") == [{"n": 400}]


def test_a_newer_workspace_is_refused_and_left_alone(workspace):
    with workspace.db.write() as db:
        db.execute(
            "INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('traitscope', 'm999')"
        )
    before = list(sqlite3.connect(workspace.db.path).iterdump())
    with pytest.raises(StorageError, match="newer Traitscope"):
        Workspace(workspace.home)
    assert list(sqlite3.connect(workspace.db.path).iterdump()) == before


def test_a_damaged_workspace_is_explained_and_left_alone(home):
    home.mkdir()
    junk = b"not a database" * 100
    (home / "workspace.sqlite").write_bytes(junk)
    with pytest.raises(StorageError, match=r"damaged.*backup"):
        Workspace(home)
    assert (home / "workspace.sqlite").read_bytes() == junk


def test_a_full_disk_is_explained_and_loses_nothing(workspace):
    workspace.profiles.keep(profile("kept"))
    with workspace.db.write() as db:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StorageError, match="full"):
        workspace.profiles.keep(profile("big", str(list(range(50_000)))))
    reopened = Workspace(workspace.home)
    assert reopened.profiles.find("kept") == profile("kept")
    assert reopened.profiles.find("big") is None


def test_a_home_that_is_a_file_is_explained(home):
    home.write_text("")
    with pytest.raises(StorageError, match="TRAITSCOPE_HOME"):
        Workspace(home)


def test_lazy_units_are_read_one_by_one_and_as_they_were_kept(workspace):
    workspace.runs.keep_unit("r", "b", {"n": 2})
    workspace.runs.keep_unit("r", "a", pack({"n": 1}))
    units = workspace.runs.lazy_units("r")
    assert (list(units), units["a"], units.get("c")) == (["a", "b"], {"n": 1}, None)
    workspace.runs.drop_units("r")
    with pytest.raises(TraitscopeError, match="deleted"):
        units["b"]
