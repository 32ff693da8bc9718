import pytest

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
