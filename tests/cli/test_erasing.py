"""Deleting a dataset and its runs leaves no byte about its users, and takes nothing else."""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from core import EngineSpec, Reviews, Workspace, planted
from core.domain import StorageError, to_json
from core.domain.packing import unpacked_text
from core.llm import Call
from core.runs.pins import strings_under
from core.workspace.storage.spending import total_spending
from core.workspace.storage.uploads import RatingsUpload, Uploads
from tests.doubles.server import ScriptedServer
from tests.fixtures.contents import restore

FIXTURES = Path(__file__).parents[1] / "fixtures"
BRIEF = ("--window", 6, "--max-traits", 3, "--probes", 1, "--max-probes", 1, "--placebo-runs", 2)
SECRETS = (b"@shop.example", b"my shop knee")


@pytest.fixture
def ok(cli):
    def run(*words):
        done = cli(*words, "--json")
        assert done.code == 0, done.err
        return done.json

    return run


@pytest.fixture
def server():
    with ScriptedServer() as running:
        yield running


@pytest.fixture
def model(server, home):
    """The options of a model that has a price."""
    home.mkdir(exist_ok=True)
    (home / "prices.csv").write_text("engine,input,output\ncompatible:scripted,1,2\n")
    return ("--engine", "compatible:scripted", "--base-url", server.url, "--yes", *BRIEF)


@pytest.fixture
def add(ok, tmp_path):
    """Import a log whose ids and reviews contain `word`."""

    def add(name, word=None, seed=0):
        log, word = planted(users=4, items=120, seed=seed), word or name
        events = log.events.groupby("user").head(22)
        events = events.assign(
            user=events["user"] + f"@{word}.example", review=f"Good for my {word} knee."
        )
        events.to_csv(tmp_path / "events.csv", index=False)
        log.items.to_parquet(tmp_path / "items.parquet")
        ok("import", tmp_path / "events.csv", tmp_path / "items.parquet", "--name", name)

    return add


def everything(home):
    """Every byte under the workspace, by place, with packed rows and archives unpacked too."""
    for path in filter(Path.is_file, home.rglob("*")):
        yield path.name, path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield from ((path.name, archive.read(name)) for name in archive.namelist())
    for table, body in packed_rows(home):
        yield table, unpacked_text(body)


def packed_rows(home):
    with closing(sqlite3.connect(home / "workspace.sqlite")) as db:
        for table in ("profiles", "policies", "units"):
            yield from ((table, body) for (body,) in db.execute(f"SELECT body FROM {table}"))


def places(home, *secrets):
    return {place for place, held in everything(home) if any(s in held for s in secrets)}


def fragments(home):
    """A piece of each packed row, by which it would be found in a free page."""
    return [body[16:48] for _, body in packed_rows(home) if isinstance(body, bytes)]


def delete_runs(ok, dataset):
    for run in Workspace().runs.list():
        if run.dataset_name == dataset:
            ok("runs", "delete", run.id)


def evaluate(ok, dataset, *options):
    few = ("--users", 1, "--runs", 1, "--tasks", "ranking", "--methods", "apg")
    return ok("evaluate", "--dataset", dataset, *few, *options)


def explain(ok, dataset, *options):
    return ok("explain", "--dataset", dataset, "--user", f"u2@{dataset}.example", *options)


@pytest.mark.parametrize("runs_first", [True, False])
def test_nothing_about_its_users_is_left(ok, add, model, workspace, home, tmp_path, runs_first):
    add("shop")
    data, user = workspace.datasets.open("shop"), "u1@shop.example"
    run = evaluate(ok, "shop", *model)
    explain(ok, "shop", *model)
    table = tmp_path / "arm.csv"
    table.write_text(f"user,item,rank\n{user},{data.sample[0].id},1\n")
    ok("simulate", "--dataset", "shop", "--arms", f"random,{table}", "--pages", 1, *BRIEF)
    ok("segments", "--run", evaluate(ok, "shop", *BRIEF, "--users", 4)["id"])
    profile = workspace.lab(data).profiler(EngineSpec()).profile(user)
    Reviews(workspace).review(profile, "t1", "rewrite", text="Likes my shop knee")
    Uploads(home).keep(RatingsUpload("days", user.encode()))
    (home / "logs" / f"{run['id']}.log").write_text(user)
    assert all(places(home, secret) for secret in SECRETS)
    packed, spent = fragments(home), total_spending(workspace.db)

    if runs_first:
        delete_runs(ok, "shop")
    ok("datasets", "delete", "shop", "--yes")
    delete_runs(ok, "shop")

    assert not places(home, *SECRETS, *packed)
    assert not list(home.glob("datasets/*/*"))
    for table in ("profiles", "policies", "profile_sets", "reviews", "calls", "documents"):
        assert not workspace.db.read(f"SELECT * FROM {table}"), table
    for cache in home.glob("cache/*.sqlite"):
        with closing(sqlite3.connect(cache)) as db:
            assert not db.execute("SELECT * FROM vectors").fetchall()
    assert workspace.profiles.find(profile.id) is None
    left = total_spending(workspace.db)
    assert left.calls == spent.calls and left.cost == pytest.approx(spent.cost) and left.cost > 0


def test_another_datasets_calls_stay_even_outside_runs(ok, add, model, server, home):
    for seed, name in enumerate(("shop", "club")):
        add(name, seed=seed)
        evaluate(ok, name, *model)
        explain(ok, name, *model)
        delete_runs(ok, name)
    ok("datasets", "delete", "shop")
    asked = len(server.requests)
    evaluate(ok, "club", *model)
    explain(ok, "club", *model)
    assert len(server.requests) == asked
    assert not places(home, *SECRETS)


def test_shared_calls_stay_until_the_last_dataset_goes(ok, add, model, server, home, tmp_path):
    explaining = ("explain", *model, "--user", "u1@shop.example", "--dataset")
    add("shop")
    events = pd.read_csv(tmp_path / "events.csv")
    events.loc[events.index[-1], "review"] = "Another user's review, so other data."
    Workspace().datasets.add(events, tmp_path / "items.parquet", name="twin")
    ok(*explaining, "shop")
    asked = len(server.requests)
    ok(*explaining, "twin")
    assert len(server.requests) == asked

    ok("datasets", "delete", "shop")
    ok(*explaining, "twin")
    assert len(Workspace().db.read("SELECT key FROM calls")) == len(server.requests) == asked
    ok("datasets", "delete", "twin")
    assert not places(home, *SECRETS)


def test_data_with_a_second_name_stays(ok, add, model, server):
    add("shop")
    add("copy", word="shop")
    explain(ok, "shop", *model)
    asked = len(server.requests)
    ok("datasets", "delete", "shop")
    ok("explain", "--dataset", "copy", "--user", "u2@shop.example", *model)
    assert len(server.requests) == asked


def test_data_that_was_replaced_goes_too(ok, add, workspace, home):
    add("shop")
    explain(ok, "shop", *BRIEF)
    workspace.datasets.add(planted(users=3).events, name="shop", replace=True)
    ok("datasets", "delete", "shop")
    assert not places(home, *SECRETS)


def test_an_erasure_that_is_cut_off_is_finished_by_the_next_command(ok, add, home, monkeypatch):
    def killed(_):
        raise KeyboardInterrupt

    add("shop")
    explain(ok, "shop", *BRIEF)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("core.workspace.storage.erasing._erase_rows", killed)
        Workspace().datasets.delete("shop")
    assert places(home, *SECRETS)
    ok("runs", "list")
    assert not places(home, *SECRETS)


def test_a_call_that_a_full_disk_left_in_a_file_goes_too(add, workspace, home, monkeypatch):
    def full(*_):
        raise StorageError("The disk is full.")

    add("shop")
    log = workspace.lab("shop").session.log
    with monkeypatch.context() as patch, log.hold("k", lambda: None), pytest.raises(StorageError):
        patch.setattr(workspace.db, "insert_new", full)
        log.put(Call("k", "compatible:scripted", "extract", cost=0.5, reply="my shop knee"))
    assert list(home.glob("pending/*"))
    workspace.datasets.delete("shop")
    assert not list(home.glob("pending/*")) and not places(home, *SECRETS)
    assert total_spending(workspace.db).cost == 0.5


def test_a_colleagues_calls_are_erased_and_never_count_as_spent(ok, home):
    ok("runs", "import", FIXTURES / "format-3" / "run.zip")
    assert places(home, b"=1+1") and total_spending(Workspace().db).calls == 0
    delete_runs(ok, "games")
    assert total_spending(Workspace().db).calls == 0
    ok("datasets", "delete", "games")
    assert not places(home, b"=1+1") and total_spending(Workspace().db).calls == 0


def test_calls_of_unknown_origin_stay_while_a_profile_cites_them(ok, add, model, workspace, home):
    for seed, name in enumerate(("shop", "club")):
        add(name, seed=seed)
        explain(ok, name, *model)
    with workspace.db.write() as db:
        db.execute("UPDATE calls SET dataset = NULL")  # as earlier versions stored them
    ok("datasets", "delete", "shop")
    [version] = workspace.profiles.versions(workspace.datasets.open("club").fingerprint)
    cited = list(strings_under(to_json(workspace.profiles.find(version["id"])), "calls"))
    assert cited and all(map(workspace.calls.get, cited))
    assert not places(home, *SECRETS)


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-*")), ids=lambda path: path.name)
def test_a_workspace_of_an_earlier_version_is_erased_as_well(ok, home, folder):
    old = restore(folder, home)
    with closing(sqlite3.connect(old.db.path, isolation_level=None)) as db:
        # As earlier versions left things: a call outside any run, and text in free pages.
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("UPDATE calls SET run = '', dataset = NULL WHERE rowid = 1")
        db.execute("INSERT INTO summaries VALUES ('gone', ?)", ["=1+1 " * 50_000])
        db.execute("DELETE FROM summaries WHERE run = 'gone'")
    spent = total_spending(old.db)
    others = [old.runs.get(run.id) for run in old.runs.list() if not run.dataset]

    delete_runs(ok, "games")
    ok("datasets", "delete", "games")

    assert not places(home, b"=1+1", b'"u1"')
    assert total_spending(old.db).calls == spent.calls > 0
    assert [old.runs.get(run.id) for run in old.runs.list()] == others
