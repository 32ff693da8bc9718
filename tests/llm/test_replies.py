import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.llm.replies import read_json

ANSWER = {"items": ["c1", "c2"]}
TEXT = json.dumps(ANSWER)


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{TEXT}\n```",
        f'<think>Perhaps {{"items": ["c9"]}}?</think>\n{TEXT}',
        f'Perhaps {{"items": ["c9"]}}?</think>{TEXT}',
        '{"items": ["c1", "c2",],}',
        "{'items': ['c1', 'c2']}",
        '{items: ["c1", "c2"]}',
        f'Sure! Here it is {{as asked}}:\n{TEXT}\nIt follows {{"type": "object"}}.',
        f"\ufeff[{TEXT}]",
    ],
)
def test_json_is_found_in_its_wrapping(reply):
    assert read_json(reply, ["items"]) == ANSWER


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "empty"),
        ("I would pick the first.", "no complete JSON"),
        ('{"items": ["c1", "c', "no complete JSON"),
        (f"<think>It may be {TEXT}", "no complete JSON"),
        ('{"ratings": {"c1": 4, "c1": 2}}', "repeated"),
    ],
)
def test_nothing_is_guessed(reply, reason):
    with pytest.raises(ValueError, match=reason):
        read_json(reply)


@given(st.text(alphabet='{}[],"\\ </think>`a'))
def test_text_inside_strings_is_left_alone(text):
    assert read_json(json.dumps({"why": text})) == {"why": text}


def test_half_a_surrogate_pair_can_be_stored():
    assert read_json(r'{"why": "\ud83d"}')["why"].encode() == "\ufffd".encode()


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("{“why”: “It’s dark”, “items”: [“c1”, “c2”]}", "It’s dark"),
        ("Here: {”why”: ”Loved “Up”, so yes”,\n “items”: [“c1”,“c2”],}", "Loved “Up”, so yes"),
        ('{“why”: “A "cult" film”, “items”: ["c1", "c2"]}', 'A "cult" film'),
        ('{"why": "Says {“no”: “never”}", "items": ["c1", "c2"]}', "Says {“no”: “never”}"),
        ('{"why": “Dark”, "items": [“c1”, “c2”]}', "Dark"),
    ],
)
def test_json_in_curly_quotes_is_read(reply, why):
    assert read_json(reply) == {"why": why, "items": ["c1", "c2"]}
