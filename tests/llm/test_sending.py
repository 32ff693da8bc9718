"""Review texts leave this machine only when the user agrees, and each confirmation says so."""

import json
import sys

import pytest

from core import EngineSpec, EvaluationSpec, Limits, planted
from core.llm import load_prices

SECRET = "my doctor told me to"
FEW = "--dataset shop --users 2 --passes 1 --max-traits 2 --probes 1 --max-probes 1"
ONCE = f"evaluate {FEW} --runs 1 --tasks ranking"
FORWARDING = "def profile(user, window, model):\n    return model.ask(repr(window))\n"


@pytest.fixture(autouse=True)
def shop(workspace, server, monkeypatch):
    log = planted(users=12, items=120)
    workspace.datasets.add(log.events.assign(review=SECRET), log.items, name="shop")
    for name, value in server.environment().items():
        monkeypatch.setenv(name, value)


def sent_reviews(server):
    return any(SECRET in json.dumps(seen.body) for seen in server.requests)


@pytest.mark.parametrize(
    "command",
    [
        f"{ONCE} --methods apg,recagent,agent4rec --engine openai:scripted",
        f"{ONCE} --methods recent --engine anthropic:scripted --profile-engine embedded",
        f"{ONCE} --methods {{folder}}/own.py:profile --engine openai:scripted",
        f"audit {FEW} --seeds 0 --tasks ranking --judge openai:scripted",
        "explain --dataset shop --user u1 --method recent --window 2 --engine openai:scripted",
    ],
)
def test_reviews_are_sent_only_when_asked(cli, server, tmp_path, command):
    (tmp_path / "own.py").write_text(FORWARDING)
    words = command.format(folder=tmp_path).split()
    _, _, said = cli(*words, "--yes")
    assert server.requests
    assert not sent_reviews(server)
    assert "review texts are not sent" in said
    assert "by way of 127.0.0.1" in said
    _, _, said = cli(*words, "--yes", "--send-reviews")
    assert sent_reviews(server)
    assert "review texts are sent too" in said


def test_a_server_on_this_machine_reads_them_unasked(cli, server):
    local = ["--engine", "compatible:scripted", "--base-url", server.url]
    _, _, said = cli(*ONCE.split(), "--methods", "agent4rec", *local, "--yes")
    assert sent_reviews(server)
    assert "the server on this machine" in said


@pytest.mark.parametrize("host", ["localhost.example.com", "127.0.0.1.example.com", "192.0.2.1"])
def test_only_loopback_is_this_machine(host):
    assert not EngineSpec("compatible:m", f"http://{host}/v1").reads_reviews
    assert EngineSpec("compatible:m", "http://[::1]:8000/v1").reads_reviews


@pytest.mark.parametrize("consent", [[], ["--send-reviews"]])
def test_a_run_resumes_as_it_began(cli, server, consent):
    words = [*ONCE.split(), "--methods", "agent4rec", "--engine", "openai:scripted", "--yes"]
    _, stopped, _ = cli(*words, *consent, "--max-calls", 1)
    assert ("--send-reviews" in stopped["command"]) == bool(consent)
    server.requests.clear()
    code, _, _ = cli("runs", "resume", stopped["id"], "--yes", "--no-cap")
    assert code == 0
    assert sent_reviews(server) == bool(consent)


def test_consent_is_for_one_run_and_not_for_the_connection(workspace, server):
    engines = (EngineSpec("openai:scripted"),)
    spec = EvaluationSpec(
        methods=["agent4rec"], tasks=["ranking"], users=1, runs=1, engines=engines
    )
    workspace.run(spec, "shop", limits=Limits(send_reviews=True))
    assert sent_reviews(server)
    assert [engine.reads_reviews for engine in workspace.engines.list()] == [False]


def test_a_cluster_elsewhere_needs_consent_too(cli, workspace, monkeypatch):
    def never(*arguments):
        pytest.fail("the cluster was contacted")

    monkeypatch.setattr("distributed.Client", never)
    code, _, said = cli(*ONCE.split(), "--scheduler", "tcp://cluster.invalid:8786")
    assert (code, workspace.runs.list()) == (2, [])
    assert "--send-reviews" in said


def test_a_cap_in_dollars_asks_for_a_missing_price(cli, workspace, monkeypatch):
    words = [*ONCE.split(), "--methods", "none", "--engine", "openai:scripted", "--yes"]
    code, _, said = cli(*words, "--max-cost", 1)
    assert code == 2
    assert "openai:scripted,IN,OUT" in said

    typed = iter([3.0, 15.0])
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *arguments, **options: next(typed))
    code, run, _ = cli(*words, "--max-cost", 1)
    assert (code, run["usage"]["cost"] > 0) == (0, True)
    assert load_prices(workspace.prices)["openai:scripted"].output == 15
