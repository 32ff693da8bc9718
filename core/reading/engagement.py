"""Words for feedback that is hours, plays, quantities or kinds of event, and so is no rating.

The embedded engine reasons about levels as it does about ratings. Its sentences are reworded on
the way out, and read back through the same table.
"""

import re

from ..domain import Levels, Measure, Scale

_PHRASES: dict[Measure, str] = {
    "time": "spends {} time than usual on",
    "count": "goes back {} than usual to",
    "quantity": "takes {} than usual of",
    "kind": "follows through {} than usual on",
}
# For each degree: how a rating ends a sentence, and the openings that say the same.
_DEGREES = {
    "far more": ("very highly", ()),
    "more": ("highly", ("Especially enjoys", "Is pleased by", "Is impressed by")),
    "far less": (
        "very low",
        ("Strongly dislikes", "Is always let down by", "Is deeply disappointed by"),
    ),
    "less": ("low", ("Dislikes", "Is let down by", "Is disappointed by")),
}
_USERS = {"A generous": "A heavy", "A harsh": "A light", "An even": "A typical"}
_RATER = re.compile(rf"^({'|'.join(_USERS)}) rater(?:(: averages)|$)")
_USER = re.compile(rf"^({'|'.join(_USERS.values())}) user by [^:]+?(?:(: averages) level|$)")
_USUALLY = "Usually gives a rating of about", "Usually reaches level"


def as_levels(text: str, scale: Scale | None) -> str:
    """A sentence of the engine's about ratings, in the words that are true of this scale."""
    return _worded(text, scale.measure, scale.subject) if isinstance(scale, Levels) else text


def as_ratings(text: str) -> str:
    """The reverse of `as_levels`. Any other text is left as it is."""
    if " than usual " in text:
        for phrase in _PHRASES.values():
            for degree, (ending, openings) in _DEGREES.items():
                said = phrase.format(degree)
                text = text.replace(f" {said} them", f" rates them {ending}")
                text = re.sub(f"^{said.capitalize()}", (*openings, "Really enjoys")[0], text)
    raters = {user: rater for rater, user in _USERS.items()}
    text = _USER.sub(lambda found: f"{raters[found[1]]} rater{found[2] or ''}", text)
    return text.replace(*_USUALLY[::-1])


def worded_like(text: str, model: str) -> str:
    """A sentence about ratings, in the words for levels that `model` uses, if it uses any."""
    for measure, phrase in _PHRASES.items():
        if re.search(phrase.format("(far )?(more|less)"), model, re.I):
            return _worded(text, measure, "")
    found = _USER.match(model) and re.search(r" user by ([^:]+)", model)
    return _worded(text, "count", found[1]) if found else text


def _worded(text: str, measure: Measure, subject: str) -> str:
    text = re.sub(r"( rates them (?:very )?)poorly$", r"\1low", text)
    text = re.sub(r"( rates them (?:very )?)high$", r"\1highly", text)
    for degree, (ending, openings) in _DEGREES.items():
        said = _PHRASES[measure].format(degree)
        text = re.sub(f" rates them {ending}$", f" {said} them", text)
        for opening in openings:
            text = re.sub(f"^{opening} ", f"{said.capitalize()} ", text)
    text = _RATER.sub(
        lambda found: f"{_USERS[found[1]]} user by {subject}{': averages level' * bool(found[2])}",
        text,
    )
    return text.replace(*_USUALLY)
