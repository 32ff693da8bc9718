"""The default engine: a statistical model that reads and writes traits in plain words."""

from .engine import EmbeddedEngine
from .events import describe_event
from .negation import negate
from .reading import Reading

__all__ = ["EmbeddedEngine", "Reading", "describe_event", "negate"]
