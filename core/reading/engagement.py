"""Rewords sentences about ratings for datasets with implicit feedback, such as hours or plays.

Such feedback is stored as levels (`Levels`), which the embedded engine treats as ratings. So
"rates them highly" is written out as "spends more time than usual on them", and turned back
before it is read.
"""

import re

from ..domain import Levels, Measure, Scale

_PHRASES: dict[Measure, str] = {
    "time": "spends {} time than usual on",
    "count": "goes back {} than usual to",
    "quantity": "takes {} than usual of",
    "kind": "follows through {} than usual on",
}
# For each degree of engagement: the words after "rates them", and the openings that mean the same.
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
_RATERS = {user: rater for rater, user in _USERS.items()}
_USUAL_RATING = "Usually gives a rating of about"
_USUAL_LEVEL = "Usually reaches level"


def as_levels(text: str, scale: Scale | None) -> str:
    """Reword one of the engine's sentences about ratings, if the scale is one of levels."""
    if isinstance(scale, Levels):
        return _reworded(text, scale.measure, scale.subject)
    return text


def as_ratings(text: str) -> str:
    """Undo `as_levels`. Any other text is left as it is."""
    if " than usual " in text:
        for phrase in _PHRASES.values():
            for degree, (ending, openings) in _DEGREES.items():
                engagement = phrase.format(degree)
                opening = openings[0] if openings else "Really enjoys"
                text = text.replace(f" {engagement} them", f" rates them {ending}")
                text = re.sub(f"^{engagement.capitalize()}", opening, text)
    text = _USER.sub(lambda found: f"{_RATERS[found[1]]} rater{found[2] or ''}", text)
    return text.replace(_USUAL_LEVEL, _USUAL_RATING)


def worded_like(text: str, example: str) -> str:
    """Reword a sentence about ratings in the words for levels that `example` uses, if any."""
    for measure, phrase in _PHRASES.items():
        if re.search(phrase.format("(far )?(more|less)"), example, re.I):
            return _reworded(text, measure, "")
    unit = _USER.match(example) and re.search(r" user by ([^:]+)", example)
    return _reworded(text, "count", unit[1]) if unit else text


def _reworded(text: str, measure: Measure, unit: str) -> str:
    text = re.sub(r"( rates them (?:very )?)poorly$", r"\1low", text)
    text = re.sub(r"( rates them (?:very )?)high$", r"\1highly", text)
    for degree, (ending, openings) in _DEGREES.items():
        engagement = _PHRASES[measure].format(degree)
        text = re.sub(f" rates them {ending}$", f" {engagement} them", text)
        for opening in openings:
            text = re.sub(f"^{opening} ", f"{engagement.capitalize()} ", text)

    def as_user(rater: re.Match[str]) -> str:
        user = f"{_USERS[rater[1]]} user by {unit}"
        return f"{user}: averages level" if rater[2] else user

    return _RATER.sub(as_user, text).replace(_USUAL_RATING, _USUAL_LEVEL)
