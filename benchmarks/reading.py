"""How often the reader takes a typed trait as it was meant, as its opposite, or not at all.

    python -m benchmarks.reading [FILE ...] [--show]

A file of model-labelled wordings is a CSV with the header `text,dataset,subject,expected`. The
dataset is built in, or has been imported into the workspace under that name. A text about two
subjects takes a row for each.

    subject                              expected
    a category, a brand or a few words   for | against
    price | item rating | year           at most N | at least N   (which items are preferred)
    own ratings                          at most N | at least N | harsh | generous
    any of these                         unsure                   (the text gives no direction)

A row is *right* if the reading moves its subject as expected (a limit must also have the right
figure), and *inverted* if it moves it the other way, or at all where none was meant. Otherwise it
is *unsure* if the reader said so, and *missed* if it did not. Intervals are Wilson's, at 95%.

With no file it scores those in `wordings/`. The reader has since been fixed on all of them, so
only a file that it has not seen measures it.
"""

import argparse
import csv
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path

from core.domain import Item
from core.reading import Reading, Style, Taste, TraitReader, stems
from core.stats.intervals import wilson
from core.workspace import Workspace

WORDINGS = Path(__file__).with_name("wordings")
_FIELDS = {"price": "price", "item rating": "rating", "year": "year"}
_SIGNS = {"for": 1, "against": -1, "generous": 1, "harsh": -1, "unsure": 0}


def outcome(reader: TraitReader, text: str, subject: str, expected: str) -> str:
    """Grade the reading of one labelled text as right, inverted, unsure or missed."""
    reading = reader.read(text)
    side, _, number = expected.rpartition(" ")
    wanted = {"at most": -1, "at least": 1}[side] if side else _SIGNS[expected]
    figure = float(number) if side else None
    if subject == "own ratings":
        moved, exact = _style_effect(reader, reading.style or Style(), figure)
    elif subject in _FIELDS:
        moved, exact = _limit_effect(reading, _FIELDS[subject], figure)
    else:
        moved = sum(map(_pull, _tastes_about(reader, reading, subject)))
        exact = True
    sign = (moved > 0) - (moved < 0)
    if sign == wanted and (exact or not wanted):
        return "right"
    if sign and sign != wanted:
        return "inverted"
    return "unsure" if reading.doubt or not (reading.tastes or reading.style) else "missed"


def _pull(taste: Taste) -> float:
    """A taste's effect on choices and ratings as one signed number."""
    return taste.affinity + taste.liking / 2


def _tastes_about(reader: TraitReader, reading: Reading, subject: str) -> list[Taste]:
    """Those that name the subject, or else those that an item of that name would match."""
    named = [t for t in reading.tastes if set(stems(subject)) <= set(stems(t.subject.label))]
    probe = Item("probe", subject, (subject,), brand=subject)
    return named or [
        t for t in reading.tastes if reader.matcher.match(t.subject, [probe])[0] >= 0.5
    ]


def _limit_effect(reading: Reading, field: str, figure: float | None) -> tuple[float, bool]:
    """How much more high values are preferred than low ones, and whether the edge is the figure."""
    moved = 0.0
    exact = False
    for taste in reading.tastes:
        low, high = dict(taste.subject.spans).get(field, (0, 0))
        upwards = (high == float("inf")) - (low == float("-inf"))
        moved += upwards * _pull(taste)
        edge = low if upwards > 0 else high
        exact |= figure is not None and abs(edge - figure) <= (field == "year")
    return moved, exact


def _style_effect(reader: TraitReader, style: Style, figure: float | None) -> tuple[float, bool]:
    """The direction in which a style moves ratings, and whether it has the expected figure."""
    limited = (style.floor is not None) - (style.ceiling is not None)
    if figure is not None and figure in (style.floor, style.ceiling):
        return (1 if figure == style.floor else -1), True
    if style.offset is None and style.usual is not None:
        style = replace(style, offset=style.usual - (reader.catalogue.mean_rating or style.usual))
    return style.offset or style.generosity or limited, figure is None


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, default=sorted(WORDINGS.glob("*.csv")))
    parser.add_argument("--show", action="store_true", help="list the rows that were not right")
    options = parser.parse_args()
    reader_of = cache(lambda name: TraitReader(Workspace().datasets.open(name)))
    for path in options.files:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        counts: Counter[str] = Counter()
        for row in rows:
            reader = reader_of(row["dataset"])
            found = outcome(reader, row["text"], row["subject"], row["expected"])
            counts[found] += 1
            if options.show and found != "right":
                print(f"{found}: {row['text']} [{row['subject']}] {reader.read(row['text']).gist}")
        print(f"{path.name}: {len(rows)} model-labelled rows")
        for name in ("right", "inverted", "unsure", "missed"):
            low, high = wilson(counts[name], len(rows))
            print(f"  {name:9}{counts[name] / len(rows):6.1%}  ({abs(low):.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
