"""Keeping review texts out of the prompts of a model that may not read them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...domain import EngineSpec, Event, Window

# How the `recent` method quotes a review in a trait: see `reading.describe_event`.
_QUOTED_REVIEW = re.compile(r", saying “[^”]*”")


def events_for(engine: EngineSpec, events: Sequence[Event]) -> Sequence[Event]:
    """Give the events as this engine may read them."""
    if engine.reads_reviews:
        return events
    bare = [replace(event, review="") for event in events]
    return Window(bare, events.totals) if isinstance(events, Window) else bare


def prompt_for(engine: EngineSpec, prompt: str) -> str:
    """Give a prompt as this engine may read it, whichever engine wrote the traits in it."""
    if engine.reads_reviews:
        return prompt
    return _QUOTED_REVIEW.sub("", prompt)
