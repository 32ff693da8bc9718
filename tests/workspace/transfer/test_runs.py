import hashlib
import io
import json
import sys
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import pytest
from streamlit.testing.v1 import AppTest

from core.domain import PACKAGE_DIR, EngineSpec, TraitscopeError, rng_for
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.profiling.spec import ProfileSpec
from core.llm import Limits
from core.profiles import ProfileSettings
from core.runs.scoring.results import records
from core.workspace import Workspace
from core.workspace.transfer.imported import context_of
from core.workspace.transfer.runs import export_run, import_run
from tests.doubles.server import Say, ScriptedServer

KEY = "secret-key-0123456789"
SETTINGS = ProfileSettings(probes=1, max_probes=1, placebo_runs=2, max_traits=3, path="generated")


@pytest.fixture(scope="module")
def sent(tmp_path_factory, small):
    """A model's run in its author's workspace, and its file. The server has been shut down."""
    author = Workspace(tmp_path_factory.mktemp("author"))
    data = author.datasets.install(small.folder, "small")
    with ScriptedServer() as server:
        engine = server.spec()
        keys = {"COMPATIBLE_API_KEY": KEY, "COMPATIBLE_BASE_URL": engine.base_url}
        server.script.append(Say(f"Your key is {KEY}"))
        spec = EvaluationSpec(
            methods=("apg", "unmapped"),
            tasks=("ranking",),
            users=2,
            runs=1,
            engines=(engine,),
            profile=SETTINGS,
        )
        run = author.run(spec, data, keys=keys)
    assert run.status == "finished"
    file = io.BytesIO()
    contents = export_run(author, run.id, file, keys)
    return SimpleNamespace(
        author=author, run=run, engine=engine, file=file.getvalue(), contents=contents
    )


@pytest.mark.parametrize("page", ["profile", "decisions", "compare"])
def test_an_imported_run_opens_on_its_own_users_and_calls_nobody(sent, workspace, page):
    def opened(**params):
        app = AppTest.from_file(str(PACKAGE_DIR / "app.py"), default_timeout=60)
        app.query_params.update({"run": sent.run.id, **params})
        assert not app.switch_page(f"pages/{page}.py").run().exception
        return app

    import_run(workspace, io.BytesIO(sent.file))
    app = opened()
    assert not app.error and not app.info
    assert set(app.sidebar.selectbox[1].options) == set(workspace.runs.units(sent.run.id))
    if page != "profile":
        app = opened(task="discrimination")
        assert "never called from here" in app.info[0].value
        assert "Build it" not in [button.label for button in app.button]


def members(file):
    with zipfile.ZipFile(io.BytesIO(file)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repacked(file, changes, *, signed=False):
    parts = {name: data for name, data in (members(file) | changes).items() if data is not None}
    if signed:
        manifest = json.loads(parts["manifest.json"])
        for name, data in changes.items():
            manifest["files"][name] = {
                "size": len(data),
                "sha256": hashlib.sha256(data).hexdigest(),
            }
        parts["manifest.json"] = json.dumps(manifest)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return packed.getvalue()


def edited(file, member, **fields):
    return json.dumps(json.loads(members(file)[member]) | fields).encode()


def state(workspace):
    tables = workspace.db.read("SELECT name FROM sqlite_master WHERE type = 'table'")
    rows = [workspace.db.read(f'SELECT * FROM "{table["name"]}"') for table in tables]
    return rows, sorted(path for path in workspace.home.rglob("*") if path.suffix == ".parquet")


def test_a_colleague_with_no_key_replays_every_decision(sent, workspace, small):
    run = import_run(workspace, io.BytesIO(sent.file)).run
    assert run.imported
    assert run.summary == sent.run.summary
    data = workspace.dataset_of(run)
    assert data.n_users == 2
    profiler = context_of(workspace, run, data).profiler(sent.engine, SETTINGS)
    for user, unit in workspace.runs.units(run.id).items():
        assert data.history(user) == small.history(user)
        for record in (r for r in records(unit, data) if r.profile):
            persona = profiler.cast(user, record.method, "ranking").persona
            decision = profiler.engine.decide(persona, record.instance.question)
            assert decision.items == record.decision.items
            assert workspace.calls.get(decision.calls[0]).messages
    assert workspace.engines.list() == []
    with pytest.raises(TraitscopeError, match="already in this workspace"):
        import_run(workspace, io.BytesIO(sent.file))


def test_the_file_has_no_key_and_says_what_it_holds(sent, small):
    parts = members(sent.file)
    assert b"Your key is [key]" in parts["calls.jsonl"]
    assert not any(KEY.encode() in data for data in parts.values())
    histories = [small.history(user) for user in sent.author.runs.units(sent.run.id)]
    events = sum(len(history.train) + len(history.held_out) for history in histories)
    assert f"2 users ({events} events" in json.loads(parts["manifest.json"])["user_data"]
    assert sent.contents.sentence in parts["README.txt"].decode()


DAMAGE = {
    "not a zip archive": lambda f: b"user,item\n",
    "cut short": lambda f: f[: len(f) // 2],
    "no manifest": lambda f: repacked(f, {"manifest.json": None}),
    "calls.jsonl is missing": lambda f: repacked(f, {"calls.jsonl": None}),
    "does not match its checksum": lambda f: repacked(
        f, {"run.json": members(f)["run.json"][::-1]}
    ),
    "no part of a run file": lambda f: repacked(f, {"notes/x.py": b"1"}, signed=True),
    "Upgrade": lambda f: repacked(f, {"manifest.json": edited(f, "manifest.json", version=3)}),
    "can read": lambda f: repacked(f, {"policies.jsonl": b'{"id": 1}'}, signed=True),
    "can read .Expecting": lambda f: repacked(
        f, {"units.jsonl": members(f)["units.jsonl"] + b'{"unit": '}, signed=True
    ),
    "wrong shape": lambda f: repacked(f, {"run.json": b"[]"}, signed=True),
    "Unknown kind": lambda f: repacked(
        f, {"run.json": edited(f, "run.json", kind="x")}, signed=True
    ),
    "not a run that": lambda f: repacked(f, {"dataset/events.parquet": b"PAR1"}, signed=True),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_damaged_or_foreign_file_changes_nothing(sent, workspace, message):
    before = state(workspace)
    with pytest.raises(TraitscopeError, match=f"{message}.*Nothing was imported"):
        import_run(workspace, io.BytesIO(DAMAGE[message](sent.file)))
    assert state(workspace) == before


def test_a_flipped_byte_is_refused_or_harmless(sent, tmp_path):
    workspace, size = Workspace(tmp_path / "w"), len(sent.file)
    rng = rng_for("flips")
    for position in [*rng.integers(size, size=15), *rng.integers(size - 900, size, size=25)]:
        file = bytearray(sent.file)
        file[position] ^= 0xFF
        try:
            run = import_run(workspace, io.BytesIO(file)).run
        except TraitscopeError:
            assert workspace.runs.list() == []
        else:
            assert run.summary == sent.run.summary
            workspace.runs.delete(run.id)


def test_a_failure_while_storing_leaves_nothing(sent, workspace, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before = state(workspace)
    monkeypatch.setattr(workspace.runs, "insert", full)
    with pytest.raises(OSError, match="No space"):
        import_run(workspace, io.BytesIO(sent.file))
    assert state(workspace) == before


def test_an_imported_run_loads_no_code(sent, workspace, tmp_path, monkeypatch, cli):
    (tmp_path / "their_method.py").write_text("def write(user, window): return 'Loves Party'")
    monkeypatch.chdir(tmp_path)
    spec = sent.run.spec | {"methods": ["their_method:write"]}
    run = edited(sent.file, "run.json", status="stopped", spec=spec, imported=False)
    (tmp_path / "run.zip").write_bytes(repacked(sent.file, {"run.json": run}, signed=True))
    assert cli("runs", "import", "run.zip", "--json").json["id"] == sent.run.id
    resumed = cli("runs", "resume", sent.run.id, "--yes")
    assert resumed.code == 2
    assert "imported" in resumed.err
    assert "their_method" not in sys.modules


def test_our_own_profile_of_the_same_id_is_not_overwritten(sent, workspace):
    user, unit = next(iter(sent.author.runs.units(sent.run.id).items()))
    theirs = sent.author.profiles.find(unit["profiles"][0])
    ours = workspace.profiles.keep(replace(theirs, traits=theirs.traits[:1]))
    run = import_run(workspace, io.BytesIO(sent.file)).run
    data = workspace.dataset_of(run)
    assert workspace.lab(data).profiler(sent.engine, SETTINGS).profile(user) == ours
    agent = (
        context_of(workspace, run, data)
        .profiler(sent.engine, SETTINGS)
        .cast(user, "apg", "ranking")
    )
    assert agent.profile == theirs
    assert agent.policy.attached == sent.author.profiles.find_policy(unit["policies"][0]).attached
    [stored] = workspace.runs.unit(run.id, user)["profiles"]
    assert workspace.profiles.find(stored).traits == theirs.traits


def test_the_commands_hand_a_run_over(workspace, small, tmp_path, monkeypatch, cli):
    data = workspace.datasets.install(small.folder, "small")
    run = workspace.run(ProfileSpec(users=("u1",), engine=EngineSpec()), data)
    exported = cli("runs", "export", run.id, "--out", tmp_path / "run.zip", "--json")
    assert exported.json["contents"]["users"] == 1
    assert cli("runs", "export", "nope", "--out", tmp_path / "x.zip").code == 2
    assert cli("runs", "report", run.id, "--out", tmp_path / "no" / "r.html").code == 2
    monkeypatch.setenv("TRAITSCOPE_HOME", str(tmp_path / "colleague"))
    assert "1 user " in cli("runs", "import", tmp_path / "run.zip").out
    assert cli("runs", "report", run.id, "--name-users", "--out", tmp_path / "r.html").code == 0
    assert "User u1" in (tmp_path / "r.html").read_text()


def test_an_unfinished_runs_file_says_that_its_prompts_quote_histories(workspace, sent):
    with ScriptedServer() as server:
        spec = EvaluationSpec(methods=("apg",), users=2, engines=(server.spec(),))
        run = workspace.run(spec, "planted", limits=Limits(max_calls=2))
    said = export_run(workspace, run.id, io.BytesIO()).sentence
    assert (run.done, "no real user" in said, "quote the histories" in said) == (0, False, True)
    assert "no other user's history" in sent.contents.sentence
