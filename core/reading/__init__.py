"""Turns the text of a trait into something that can be computed with. Start at `TraitReader`.

"Loves 1990s comedy, but not horror" is read in three stages:

1. `grammar` finds its stances: for "1990s comedy", and against "horror".
2. `grounding` links those words to the catalogue's categories, brands and ranges, as `Subject`s.
3. `matching` scores how well any item fits a subject.

A trait about how someone rates, such as "A harsh rater", is read by `style` instead.
"""

from .events import describe_event, read_event
from .matching import Matcher
from .negation import negate
from .reader import VERSION, Reading, Taste, TraitReader
from .statements import STRENGTHS, Statement, worded
from .style import Style
from .subjects import Subject
from .words import category_words, empty_stems, stems

__all__ = [
    "STRENGTHS",
    "VERSION",
    "Matcher",
    "Reading",
    "Statement",
    "Style",
    "Subject",
    "Taste",
    "TraitReader",
    "category_words",
    "describe_event",
    "empty_stems",
    "negate",
    "read_event",
    "stems",
    "worded",
]
