"""The one shape in which every result is laid out: sections of text, charts and tables.

Three renderers draw it: `components/runs/sections.py` on a page, `cli/sections.py` in the
terminal, and `reports/html.py` in a report. Charts, tables and views are given as functions, so
that each is made only where it is drawn.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


@dataclass(frozen=True)
class Lead:
    """The sentence that answers a view's question. It is left out where the verdict says it."""

    text: str


@dataclass(frozen=True)
class Alert:
    """A sentence that must not be missed, such as how far a result can be trusted."""

    text: str
    tone: Literal["warning", "info", "success"] = "warning"


@dataclass(frozen=True)
class Chart:
    """A Plotly figure, with a caption on how to read it.

    A page attaches clicks to its `name`, and they are given its `subject` if it has one.
    """

    name: str
    make: Callable[[], "go.Figure"]
    caption: str = ""
    subject: object = None


@dataclass(frozen=True)
class Table:
    """A table. Its `name` is that of its downloads, and a page attaches clicks as to a chart.

    Where a chart shows the same numbers, the table is `folded` on a page, behind its `title`.
    """

    name: str
    make: Callable[[], "pd.DataFrame"]
    title: str = "As a table"
    folded: bool = False
    subject: object = None


@dataclass(frozen=True)
class Verbatim:
    """Text that is shown with its line breaks, such as a prompt."""

    text: str


@dataclass(frozen=True)
class Terms:
    """Terms of the glossary, which a page explains at this place. A report lists its own."""

    names: tuple[str, ...]


@dataclass(frozen=True)
class Slot:
    """A place that only a page fills, with something interactive such as a replay.

    The function that fills it is given the `subject`, if there is one.
    """

    name: str
    subject: object = None


Block: TypeAlias = Lead | Alert | Chart | Table | Verbatim | Terms | Slot | str
"""One element of a section. A plain string is a paragraph."""


@dataclass(frozen=True)
class Section:
    """A titled group of blocks. `about` says how to read them.

    A `folded` section opens on a click, and the terminal leaves it out. On a page, neighbouring
    sections that are `narrow` stand in two columns, and one that begins with a `Lead` shows that
    in place of its title. One that is not `on_page` is for the report and the terminal, where the
    page has a `Slot` that shows the same.
    """

    title: str
    blocks: Sequence[Block]
    about: str = ""
    folded: bool = False
    narrow: bool = False
    on_page: bool = True


@dataclass(frozen=True)
class View:
    """One of a switch's alternatives, and whether a report, the terminal and a page have it."""

    label: str
    parts: Callable[[], Sequence["Part"]]
    in_report: bool = True
    in_terminal: bool = True
    on_page: bool = True
    folded_in_report: bool = False


@dataclass(frozen=True)
class Switch:
    """Views of which a page shows one at a time, such as its tabs, or one view for each metric.

    The page keeps the choice in its address as `name`, and starts on `default`, or else on the
    first view. A switch without a `label` is a row of buttons above its view. One with a label is a
    drop-down list, which stands below the view's first section so that the answer comes first.

    An address may still name a view of the run that was shown before, which is no mistake. If
    `elsewhere` lists all such names, any other is reported.
    """

    name: str
    views: Mapping[str, View]
    label: str = ""
    default: str | None = None
    elsewhere: Sequence[str] | None = None


Part: TypeAlias = Section | Switch


def choice(
    name: str,
    label: str,
    options: Mapping[str, str],
    lay_out: Callable[[str], Sequence[Part]],
    default: str | None = None,
    elsewhere: Sequence[str] | None = None,
) -> Switch:
    """Make a drop-down list, of which a report and the terminal have only the default view.

    `options` has each view's label by its name, and `lay_out` makes the view of a name.
    """
    first = next(iter(options)) if default is None else default
    views = {}
    for option, text in options.items():
        included = option == first
        views[option] = View(text, partial(lay_out, option), included, included)
    return Switch(name, views, label, first, elsewhere)


def page_only(*parts: Part) -> Switch:
    """Keep some parts out of reports and the terminal."""
    return Switch("", {"": View("", lambda: parts, in_report=False, in_terminal=False)})


def flattened(
    parts: Sequence[Part], includes: Callable[[View], bool], folding: bool = False
) -> Iterator[Section]:
    """List the sections in order, with each switch replaced by the views that `includes` takes.

    With `folding`, the sections of a view that is `folded_in_report` are folded.
    """
    for part in parts:
        if isinstance(part, Section):
            yield part
            continue
        for view in filter(includes, part.views.values()):
            for section in flattened(view.parts(), includes, folding):
                yield (
                    replace(section, folded=True) if folding and view.folded_in_report else section
                )
