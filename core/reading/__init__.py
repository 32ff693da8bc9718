"""What a trait's words mean, in a catalogue's terms. `TraitReader` is the way in."""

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
