"""Shows how the embedded engine understands an edited trait, with controls to correct it."""

from collections.abc import Sequence
from dataclasses import replace

from core.domain import Json
from core.reading import STRENGTHS, Reading, Statement, TraitReader, worded

_DIRECTIONS = {"for": 1, "against": -1}
_LEVELS = {"generous": 1, "harsh": -1}


def reading_of(text: str, reader: TraitReader) -> Json:
    """Build the editor's data for one trait: controls, a note and a plainer wording.

    Each option of a control carries the text that the trait would become. A correction therefore
    only rewrites the trait, whose text is all that the agent is given.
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
        "note": _note(reading, reader),
        "unsure": bool(reading.doubt) or not (reading.tastes or reading.style),
        "plainer": "" if plainer.casefold() == text.strip().casefold() else plainer,
    }


def _line(statements: Sequence[Statement], n: int, categories: Sequence[str]) -> Json:
    """Build the controls for the direction, strength and subject of statement `n`."""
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


def _note(reading: Reading, reader: TraitReader) -> str:
    if reading.style:
        return f"A way of rating: {reading.style.gist}. {reading.doubt}".strip()
    if not reading.tastes:
        return f"{reading.doubt or 'It names nothing to be for or against.'} It changes nothing."
    notes = []
    if reading.doubt:
        notes.append(f"{reading.doubt} That part changes nothing.")
    if reading.assumed:
        notes.append("No word gives a direction, so it is taken as a liking.")
    loose = [taste.subject for taste in reading.tastes if taste.subject.loose]
    for opening, known in (("Matched by meaning", True), ("Not found in the catalogue", False)):
        named = [f"“{s.loose}”" for s in loose if reader.matcher.knows(s) == known]
        if named:
            notes.append(f"{opening}: {', '.join(dict.fromkeys(named))}.")
    return " ".join(notes)
