import json

import pytest

from core.cli import main
from core.llm.retries import StopSignal
from tests.doubles.connections import quick_session, sdk, server  # noqa: F401

SCHEMA = {
    "type": "object",
    "properties": {"colour": {"type": "string", "enum": ["red"]}},
    "required": ["colour"],
    "additionalProperties": False,
}


@pytest.fixture
def pauses(monkeypatch):
    """The waits between attempts, which are noted instead of sat through."""
    noted = []
    monkeypatch.setattr(StopSignal, "sleep", lambda self, seconds: noted.append(seconds))
    return noted


SMALL = "--users 3 --runs 2 --tasks ranking --max-traits 2 --probes 1 --max-probes 1"


@pytest.fixture
def command(server, workspace, small):  # noqa: F811
    workspace.datasets.install(small.folder, "small")
    engine = ["--engine", "compatible:scripted", "--base-url", server.url]
    return ["evaluate", "--dataset", "small", "--methods", "none,apg", *SMALL.split(), *engine]


@pytest.fixture
def cli(capsys):
    """The exit code, the JSON document and standard error."""

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, words), "--json"])
        out, err = capsys.readouterr()
        return stop.value.code, json.loads(out or "{}"), " ".join(err.split())

    return run


def _colour(data):
    if data["colour"] != "red":
        raise ValueError("the colour is not on the list")
    return data["colour"]


@pytest.fixture
def ask():
    """Puts one small question, whose only valid answer is "red"."""

    def put(spec, session=None, user="Which colour?", **options):
        model = (session or quick_session()).model(spec)
        return model.ask(
            purpose="test", system="Be brief.", user=user, schema=SCHEMA, read=_colour, **options
        )

    return put
