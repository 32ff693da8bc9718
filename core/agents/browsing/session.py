"""The loop of one session."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from ...domain import Item, Memory, Page, Reaction

Browser = Callable[[Sequence[Item], Memory], Reaction]
# The agent left, saw the last page allowed, met the end of the list, or gave an unusable reply.
Ending = Literal["left", "limit", "ran out", "unusable"]


def browse_session(
    browser: Browser, serve: Callable[[Memory], Sequence[Item]], memory: Memory, most_pages: int
) -> tuple[tuple[Page, ...], Ending]:
    """The pages that the agent saw, and how it ended. The agent never learns who serves them."""
    while len(memory.pages) < most_pages:
        if not (items := tuple(serve(memory))):
            return memory.pages, "ran out"
        reaction = browser(items, memory)
        memory = replace(memory, pages=(*memory.pages, Page(items, reaction)))
        if reaction.invalid or not reaction.stays:
            return memory.pages, "unusable" if reaction.invalid else "left"
    return memory.pages, "limit"
