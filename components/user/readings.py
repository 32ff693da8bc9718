"""How the embedded engine reads an edited trait, and the wording that each correction gives."""

from collections.abc import Sequence
from dataclasses import replace

from core.domain import Json
from core.reading import STRENGTHS, Reading, Statement, TraitReader, worded

_DIRECTIONS = {"for": 1, "against": -1}
_LEVELS = {"generous": 1, "harsh": -1}


def reading_of(text: str, reader: TraitReader) -> Json:
    """For the editor: a line of controls for each statement, a note, and a plainer wording.

    A control's options each carry the text that the trait becomes, so the words stay the only
    thing that the agent is given.
    """
    reading = reader.read(text)
    if reading.style:
        options = [
            _option(name, f"A {name} rater", level == reading.style.generosity)
            for name, level in _LEVELS.items()
        ]
        lines: list[Json] = [{"directions": options}]
        plainer = next((o["text"] for o in options if o["chosen"] and reading.doubt), "")
    else:
        categories = reader.catalogue.top_categories
        lines = [_line(reading.statements, n, categories) for n in range(len(reading.statements))]
        plainer = worded(reading.statements)
    return {
        "lines": lines,
        "note": _note(reading),
        "unsure": bool(reading.doubt) or not (reading.tastes or reading.style),
        "plainer": "" if plainer.casefold() == text.strip().casefold() else plainer,
    }


def _line(statements: Sequence[Statement], n: int, categories: Sequence[str]) -> Json:
    own = statements[n]

    def option(label: str, corrected: Statement) -> Json:
        usable = corrected.direction and corrected.subject
        text = worded([*statements[:n], corrected, *statements[n + 1 :]]) if usable else ""
        return _option(label, text, bool(usable) and corrected == own)

    others = [name for name in categories if name.casefold() != own.subject.casefold()]
    return {
        "directions": [option(k, replace(own, direction=d)) for k, d in _DIRECTIONS.items()],
        "strengths": [option(name, replace(own, strength=name)) for name in STRENGTHS],
        "subject": own.subject,
        "subjects": [
            option(name, replace(own, direction=own.direction or 1, subject=name))
            for name in others
        ],
    }


def _option(label: str, text: str, chosen: bool) -> Json:
    return {"label": label, "text": text, "chosen": chosen}


def _note(reading: Reading) -> str:
    if reading.style:
        return f"A way of rating: {reading.style.gist}. {reading.doubt}".strip()
    if not reading.tastes:
        return f"{reading.doubt or 'It names nothing to be for or against.'} It changes nothing."
    loose = ", ".join(
        dict.fromkeys(f"“{t.subject.loose}”" for t in reading.tastes if t.subject.loose)
    )
    notes = (
        reading.doubt and f"{reading.doubt} That part changes nothing.",
        "No word gives a direction, so it is taken as a liking." if reading.assumed else "",
        loose and f"Matched by meaning: {loose}.",
    )
    return " ".join(filter(None, notes))
