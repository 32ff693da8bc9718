"""Extracting the JSON from a model's reply, despite code fences, think blocks and prose."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from ..domain import Json

_THOUGHT_OPENS = re.compile(r"\s*<(think|thinking|reasoning)>", re.IGNORECASE)
_THOUGHT_CLOSES = re.compile(r"</(think|thinking|reasoning)>", re.IGNORECASE)
_OPENING = re.compile(r"\{(?=\s*(?:[\"'}/]|\w+\s*:))")
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[{}]', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])', re.DOTALL)
_QUOTED_OPENING = re.compile(r"\{\s*[\"“”„‘]")
_STRING = re.compile(
    r'"(?:[^"\\]|\\.)*"|(?<=[{\[,:])\s*[“”„‘](.*?)[”“’](?=\s*(?:[:}\]]|,\s*["“”„‘}\]]))', re.DOTALL
)
_BARE_QUOTE = re.compile(r'(?<!\\)"')
_SURROGATE = re.compile("[\ud800-\udfff]")


def read_json(text: str, expected: Collection[str] = ()) -> Json:
    """Return the reply's last JSON object with the `expected` keys, or else its last one.

    Small syntax errors are repaired. An object that never closes is not, since guessing its end
    would invent an answer. Raises `ValueError` with a reason that quotes nothing of the reply.
    """
    try:
        found = [_parse(span) for span in _objects(_straightened(after_thinking(text)))]
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None
    objects = [value for value in found if isinstance(value, dict)]
    if not objects:
        raise ValueError("it holds no complete JSON object" if text.strip() else "it is empty")
    fitting = [value for value in objects if all(name in value for name in expected)]
    answer: Json = _storable((fitting or objects)[-1])
    return answer


def storable(text: str) -> str:
    """Replace a text's lone surrogates, which JSON allows but UTF-8 cannot encode."""
    return _SURROGATE.sub("\ufffd", text)


def after_thinking(text: str) -> str:
    """Return the reply without any leading think block."""
    if text.lstrip().startswith("{"):
        return text
    # Some chat templates open the block themselves, so only its end shows in the reply.
    if closing := _THOUGHT_CLOSES.search(text):
        return text[closing.end() :]
    return "" if _THOUGHT_OPENS.match(text) else text


def _straightened(text: str) -> str:
    """Replace the curly quotes around JSON strings. Quotes within a string stay as they are."""

    def straight(string: re.Match[str]) -> str:
        if string[1] is None:  # it is in straight quotes already
            return string[0]
        escaped = _BARE_QUOTE.sub(r'\\"', string[1])
        return f'"{escaped}"'

    opening = _QUOTED_OPENING.search(text)
    start = opening.start() if opening else len(text)
    return text[:start] + _STRING.sub(straight, text[start:])


def _objects(text: str) -> Iterator[str]:
    """Yield the text of each outermost pair of braces."""
    position = 0
    while opening := _OPENING.search(text, position):
        depth = 0
        for token in _TOKEN.finditer(text, opening.start()):
            depth += {"{": 1, "}": -1}.get(token.group(), 0)
            if not depth:
                position = token.end()
                yield text[opening.start() : position]
                break
        else:
            return


def _parse(span: str) -> Any:
    try:
        tidy = _TRAILING_COMMA.sub(lambda match: match.group(1) or "", span)
        return json.loads(tidy, object_pairs_hook=_once_each, strict=False)
    except json.JSONDecodeError:
        import json_repair

        return json_repair.loads(span, skip_json_loads=True)


def _once_each(pairs: list[tuple[str, Any]]) -> Json:
    if len(result := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated within one object")
    return result


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(name): _storable(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_storable(inner) for inner in value]
    return storable(value) if isinstance(value, str) else value
