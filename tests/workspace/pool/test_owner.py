"""Every kind of run through the pool's messages, with a thread for a worker."""

import pickle
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from core.domain import TraitscopeError
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.profiling.job import ProfileJob
from core.experiments.profiling.spec import ProfileSpec
from core.llm import Limits
from core.profiles.profiler import Profiler
from core.workspace.pool import owner, worker
from tests.doubles.server import ScriptedServer

TWO = Limits(workers=2)
USERS = ProfileSpec(users=tuple(f"u{n}" for n in range(1, 9)), methods=("recent",))


def sent(message):
    packed = pickle.dumps(message)
    assert b"core." not in packed, "it is not plain data"
    return pickle.loads(packed)


@pytest.fixture
def pools(monkeypatch):
    """The size of each pool that was started."""
    sizes = []

    @contextmanager
    def in_a_thread(count, run_id, setup):
        sizes.append(count)
        worker.set_up(run_id, sent(setup.plain()))
        with ThreadPoolExecutor(1) as thread:
            yield lambda chunk: thread.submit(lambda: sent(worker.work(run_id, sent(chunk))))
        worker.tear_down(run_id)

    monkeypatch.setattr(owner, "local_workers", in_a_thread)
    return sizes


@pytest.mark.parametrize(
    "command",
    [
        "evaluate --users 2 --runs 1 --tasks ranking --methods mine,short,swapped,audited",
        "study position --users 2 --runs 1 --methods recent",
        "segments --users 3 --method recent",
        "audit --users 2 --method mine",
        "concept new.csv --users 2 --method recent",
        "simulate --users 2 --pages 1 --arms popular,arm.csv --method recent",
        "dynamics run --personas 4 --days 3 --search",
    ],
)
def test_a_pool_stores_what_one_process_does(cli, home, pools, stored, monkeypatch, command):
    monkeypatch.chdir(home.parent)
    files = {
        "mine.csv": "user,profile\nu1,Loves Horror\nu2,Hates Horror",
        "short.toml": 'name = "short"\nbased_on = "semantic"\n[settings]\nwindow = 5',
        "new.csv": "title,categories\nA new one,Horror",
        "arm.csv": "user,item,rank\nu1,g1,1\nu1,g2,2\nu2,g3,1",
    }
    for name, text in files.items():
        (home.parent / name).write_text(text)
    dataset = [] if command.startswith("dynamics") else ["--dataset", "planted"]
    if "mine" in command:
        assert cli("profiles", "import", "mine.csv", "--name", "mine", *dataset).code == 0
        assert cli("methods", "add", "short.toml").code == 0
    else:
        cli("runs", "list")
    shutil.copytree(home, apart := home.parent / "apart")

    assert cli(*command.split(), *dataset, "--workers", 1).code == 0
    assert not pools
    monkeypatch.setenv("TRAITSCOPE_HOME", str(apart))
    pooled = cli(*command.split(), *dataset, "--workers", 2)
    assert pooled.code == 0, pooled.err
    assert set(pools) == {2}
    assert stored(apart) == stored(home)


def test_a_worker_is_sent_the_stored_profiles_and_builds_none_again(workspace, pools, monkeypatch):
    first = workspace.run(USERS, "planted")
    monkeypatch.delattr(Profiler, "_build")
    again = workspace.run(USERS, "planted", limits=TWO)
    assert (pools, again.status, again.summary) == ([2], "finished", first.summary)


def test_only_a_long_run_takes_a_pool_unasked(workspace, pools, monkeypatch):
    monkeypatch.setattr(owner, "cores", lambda: 3)
    monkeypatch.setattr(owner, "_SECONDS_A_WORKER", 1e6)
    assert (workspace.run(USERS, "planted").status, pools) == ("finished", [])
    monkeypatch.setattr(owner, "_SECONDS_A_WORKER", 1e-9)
    assert (workspace.run(USERS, "planted").done, pools) == (8, [3])
    monkeypatch.setattr(owner, "_SECONDS_A_WORKER", 1e6)
    monkeypatch.setattr(owner, "_UNITS_A_CORE", 2)
    assert (workspace.run(USERS, "planted").done, pools) == (8, [3, 3])


def test_a_unit_that_fails_in_a_worker_is_named_and_retried(workspace, pools, monkeypatch):
    work = ProfileJob.work
    with monkeypatch.context() as patched:
        patched.setattr(ProfileJob, "work", lambda job, u: 1 / 0 if u == "u2" else work(job, u))
        run = workspace.run(USERS, "planted", limits=TWO)
    assert (run.status, run.done) == ("stopped", 7)
    assert run.failures == {"u2": "ZeroDivisionError: division by zero"}
    assert workspace.resume(run.id, limits=TWO).status == "finished"


def test_a_cancelled_run_does_not_wait_for_its_workers(workspace, monkeypatch):
    @contextmanager
    def never_answering(count, run_id, setup):
        workspace.runs.cancel(run_id)
        yield lambda chunk: Future()

    monkeypatch.setattr(owner, "local_workers", never_answering)
    assert workspace.run(USERS, "planted", limits=TWO).status == "cancelled"


def test_a_worker_without_the_embedding_model_is_refused(workspace, pools, monkeypatch):
    workspace.job(USERS, "planted")
    monkeypatch.setattr("core.reading.reader.find_embedder", lambda cache: None)
    run = workspace.run(USERS, "planted", limits=TWO)
    assert (run.status, run.done) == ("stopped", 0)
    assert "embedded-vocabulary" in run.message


def test_models_and_functions_stay_in_the_owning_process(workspace, pools):
    def mine(user, history):
        return "Loves Horror"

    spec = EvaluationSpec(users=2, runs=1, tasks=("ranking",), methods=(mine,))
    own = workspace.run(spec, "planted", limits=TWO)
    with ScriptedServer() as server:
        spec = EvaluationSpec(
            users=2, runs=1, tasks=("ranking",), methods=("none",), engines=(server.spec(),)
        )
        paid = workspace.run(spec, "planted", limits=TWO)
    assert (pools, own.status, paid.status) == ([], "finished", "finished")
    assert "Python function" in own.warnings[0]
    assert "calls a model" in paid.warnings[0]


def test_a_worker_that_dies_stops_the_run_in_plain_words(workspace, pools, monkeypatch):
    monkeypatch.setattr(worker, "work", lambda *_: 1 / 0)
    run = workspace.run(USERS, "planted", limits=TWO)
    assert run.resumable
    assert run.message.startswith("A worker died (ZeroDivisionError).")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:8786"}, "not both"),
        ({"scheduler": "tpc://127.0.0.1:8786"}, "no Dask address"),
        ({"workers": 0}, "at least one"),
    ],
)
def test_a_senseless_choice_of_workers_is_refused(given, message):
    with pytest.raises(TraitscopeError, match=message):
        Limits(**given)
