"""MovieLens writes `Matrix, The (1999)`; people write `The Matrix`."""

import re

_YEAR = re.compile(r"\s*\((\d{4})(?:\s*[-–]\s*(?:\d{4})?)?\)+\s*$")
_ARTICLES = (
    "The|An?|Les?|La|L'|Une?|El|Los|Las|Una|Il|I|Lo|Gli|Der|Die|Das|Eine?|De|Het|Den|Det|En|Os?|As"
)
# An article that ends the main title, or one of the other titles that follow it in brackets.
_TRAILING = re.compile(rf"(^|\((?:a\.k\.a\. )?)([^()]+?), ({_ARTICLES})(?=\s*(?:\(|\)|$))")
NO_GENRES = ("(no genres listed)", "unknown")


def natural_title(listed: str) -> tuple[str, int | None]:
    """The title with its articles in front, and the year that ended it."""
    year = _YEAR.search(listed)
    title = listed[: year.start()] if year else listed.strip()
    title = _TRAILING.sub(
        lambda m: f"{m[1]}{m[3]}{'' if m[3] == 'L' + chr(39) else ' '}{m[2]}", title
    )
    return title, int(year[1]) if year else None
