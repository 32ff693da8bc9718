"""Opinions: traits that say how some titles went, such as: Loved “Fargo” and “Heat”.

An opinion moves the ratings of items that please the same people. Choices it hardly moves.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..domain import Levels, Scale
from ..domain.wording import listed
from .words import quoted

# The openings for and against. Amounts and kinds of event show no feeling, so theirs claim none.
_OPENINGS = {
    "rating": ("Loved", "Was let down by"),
    "first person": ("I loved", "I was let down by"),
    "time": ("Spent the most time on", "Spent little time on"),
    "count": ("Went back most to", "Hardly went back to"),
    "quantity": ("Took the most of", "Took little of"),
    "kind": ("Followed through on", "Did not follow through on"),
}
_FORMS = {
    opening: (form, position == 0)
    for form, pair in _OPENINGS.items()
    for position, opening in enumerate(pair)
}
_TITLE = re.compile("“([^”]+)”")
_OPINION = re.compile(rf"({'|'.join(_FORMS)}) “[^”]+”(?:(?:,|,? and) “[^”]+”)*\.?")


@dataclass(frozen=True, slots=True)
class Opinion:
    """Some titles that a person `liked`, or did not. `form` is the kind of wording."""

    liked: bool
    titles: Sequence[str]
    form: str = "rating"

    @property
    def text(self) -> str:
        """The opinion as a trait."""
        opening = _OPENINGS[self.form][0 if self.liked else 1]
        return f"{opening} {listed([quoted(title) for title in self.titles])}"


def form_for(scale: Scale | None) -> str:
    """Name the wording that suits a dataset's feedback."""
    return scale.measure if isinstance(scale, Levels) else "rating"


def read_opinion(text: str) -> Opinion | None:
    """Read a trait that is worded as an opinion. Any other text gives None."""
    found = _OPINION.fullmatch(text.strip())
    if not found:
        return None
    form, liked = _FORMS[found[1]]
    return Opinion(liked, tuple(_TITLE.findall(text)), form)
