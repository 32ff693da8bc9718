"""Drawing a result's sections on a page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

import streamlit as st

from core.charts.sections import (
    Alert,
    Block,
    Chart,
    Lead,
    Part,
    Section,
    Slot,
    Switch,
    Table,
    Terms,
    Verbatim,
)
from core.workspace.results import Results

from ..common import text
from ..common.charts import show
from ..common.glossary import terms
from ..common.tables import table
from ..shell import address

_ALERTS = {
    "warning": (st.warning, ":material/report:"),
    "info": (st.info, ":material/info:"),
    "success": (st.success, ":material/fact_check:"),
}


@dataclass(frozen=True)
class Click:
    """What a click on a chart or a table does, and the `hint` that tells the visitor so.

    For a chart, `action` gets the point's `customdata`. For a table, it gets the row and the name
    of the column. It either changes the address, or leaves the page with `choices.go`.
    """

    hint: str
    action: Callable[..., None]


@dataclass(frozen=True)
class PageRenderer:
    """Draws the sections of `results`, with the page's own `clicks` and `slots`, each by name.

    `path` holds the views that were chosen on the way here. Two charts of one name in different
    views are therefore cached apart. `picked` has the view of each switch that the page has drawn
    itself, by the switch's name.
    """

    results: Results
    clicks: Mapping[str, Click] = field(default_factory=dict)
    slots: Mapping[str, Callable[[], None]] = field(default_factory=dict)
    path: tuple[str, ...] = ()
    picked: Mapping[str, str] = field(default_factory=dict)

    def draw(self, parts: Sequence[Part]) -> None:
        """Draw the parts from top to bottom, and narrow sections in two columns."""
        parts = [part for part in parts if getattr(part, "on_page", True)]
        for narrow, group in groupby(parts, lambda part: getattr(part, "narrow", False)):
            places = st.columns(2, gap="large") if narrow else [st.container()]
            for number, part in enumerate(group):
                with places[number % len(places)]:
                    if isinstance(part, Switch):
                        self._switch(part)
                    else:
                        self._section(part)

    def _switch(self, switch: Switch) -> None:
        name = self.picked.get(switch.name) or self._pick(switch)
        path = (*self.path, f"{switch.name}={name}")
        parts = self.results.cached(("view", *path), switch.views[name].parts)
        replace(self, path=path).draw(parts)

    def _pick(self, switch: Switch) -> str:
        """Draw the switch's widget, and return the name of the chosen view."""
        names = list(switch.views)
        labels = {name: view.label for name, view in switch.views.items()}
        # Below the page's tabs, the address may still name a view of the run shown before.
        stale = [st.query_params.get(switch.name, "")] if switch.name != "view" else []
        name = address.read(switch.name, names, switch.default, elsewhere=stale)
        if len(names) > 1:
            bound = address.bound(switch.name, name, among=names)
            if switch.label:
                st.selectbox(
                    switch.label, names, format_func=labels.__getitem__, width=320, **bound
                )
            else:
                st.segmented_control(
                    switch.name.capitalize(),
                    names,
                    format_func=lambda option: text.plain(labels[option]),
                    required=True,
                    label_visibility="collapsed",
                    **bound,
                )
        return name

    def _section(self, section: Section) -> None:
        if section.folded:
            self._folded(section.title, partial(self._blocks, section.blocks, section.about))
        elif not section.title or isinstance(next(iter(section.blocks), None), Lead):
            self._blocks(section.blocks, section.about)
        else:
            text.section(section.title, section.about)
            self._blocks(section.blocks)

    def _folded(self, title: str, draw: Callable[[], None]) -> None:
        """Draw an expander, and its contents only once it is open."""
        key = "-".join(["open", *self.path, title])
        panel = st.expander(text.plain(title), key=key, on_change="rerun")
        if panel.open:
            with panel:
                draw()

    def _blocks(self, blocks: Sequence[Block], about: str = "") -> None:
        for block in blocks:
            self._block(block)
        if about:
            st.caption(text.plain(about))

    def _block(self, block: Block) -> None:
        match block:
            case Lead():
                text.lead(block.text)
            case Alert():
                alert, icon = _ALERTS[block.tone]
                alert(text.plain(block.text), icon=icon)
            case Chart():
                self._chart(block)
            case Table(folded=True):
                self._folded(block.title, partial(self._table, block))
            case Table():
                self._table(block)
            case Verbatim():
                st.code(block.text, language=None, wrap_lines=True)
            case Terms():
                terms(*block.names)
            case Slot():
                self.slots[block.name]()
            case str():
                st.caption(text.plain(block))

    def _chart(self, chart: Chart) -> None:
        figure = self.results.cached(("chart", *self.path, chart.name), chart.make)
        click = self.clicks.get(chart.name)
        if click is None:
            show(figure, chart.name)
            st.caption(text.plain(chart.caption))
            return
        event = show(figure, chart.name, on_select="rerun", selection_mode="points")
        st.caption(text.plain(f"{chart.caption} {click.hint}"))
        for point in event.selection.points:
            if point.get("customdata"):
                _follow(click, point["customdata"])

    def _table(self, block: Table) -> None:
        frame = self.results.cached(("table", *self.path, block.name), block.make)
        click = self.clicks.get(block.name)
        if click is None:
            table(frame, block.name, caption=self.results.about)
            return
        st.caption(text.plain(click.hint))
        event = table(
            frame,
            block.name,
            caption=self.results.about,
            key="-".join(["table", *self.path, block.name]),
            on_select="rerun",
            selection_mode="single-cell",
        )
        for row, column in event.selection.cells:
            _follow(click, frame.iloc[row], column)


def _follow(click: Click, *clicked: Any) -> None:
    """Do what a click asks, and draw the page again if that changed the address."""
    before = st.query_params.to_dict()
    click.action(*clicked)
    if st.query_params.to_dict() != before:
        st.rerun()
