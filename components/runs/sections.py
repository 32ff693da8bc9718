"""Drawing a result's sections on a page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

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

_ROWS_LISTED = 1000
_ALERTS = {
    "warning": (st.warning, ":material/report:"),
    "info": (st.info, ":material/info:"),
    "success": (st.success, ":material/fact_check:"),
}


@dataclass(frozen=True)
class Click:
    """What a click on a chart or a table does, and the `hint` that tells the visitor so.

    For a chart, `action` gets the point's `customdata`. For a table, it gets the row and the name
    of the column. Before either comes the block's `subject`, if it has one. The action changes the
    address, or leaves the page with `choices.go`.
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
    slots: Mapping[str, Callable[..., None]] = field(default_factory=dict)
    path: tuple[str, ...] = ()
    picked: Mapping[str, str] = field(default_factory=dict)

    def draw(self, parts: Sequence[Part], pickers: "_Pickers | None" = None) -> None:
        """Draw the parts from top to bottom, and narrow sections in two columns.

        The first part is given the `pickers` of the switches that led to it.
        """
        parts = [part for part in parts if getattr(part, "on_page", True)]
        for narrow, group in groupby(parts, lambda part: getattr(part, "narrow", False)):
            places = st.columns(2, gap="large") if narrow else [st.container()]
            for number, part in enumerate(group):
                pickers = pickers or _Pickers()
                with places[number % len(places)]:
                    if isinstance(part, Switch):
                        self._switch(part, pickers)
                    else:
                        self._section(part)
                        pickers.draw_lists()
                pickers = None
        if pickers:
            pickers.draw_lists()

    def _switch(self, switch: Switch, pickers: "_Pickers") -> None:
        name = self.picked.get(switch.name) or pickers.pick(switch)
        path = (*self.path, f"{switch.name}={name}")
        if not switch.name:  # it only keeps its parts out of reports, and has no name to cache by
            parts = switch.views[name].parts()
        else:
            with st.spinner("Working it out"):
                parts = self.results.cached(("view", *path), switch.views[name].parts)
        replace(self, path=path).draw(parts, pickers)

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
                cohort = getattr(self.results.summary, "cohort", None)
                who = cohort.sentence if cohort else ""  # the page's heading has said that
                text.lead(block.text.removesuffix(who).strip())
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
                self.slots[block.name](*_subject(block))
            case str() if block:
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
        clicked = [point.get("customdata") for point in event.selection.points]
        if _is_new(chart.name, clicked) and clicked[0]:
            _follow(click, *_subject(chart), clicked[0])

    def _table(self, block: Table) -> None:
        frame = self.results.cached(("table", *self.path, block.name), block.make)
        if frame.empty:
            return
        click = self.clicks.get(block.name)
        if click is None:
            table(frame, block.name, caption=self.results.about)
            return
        st.caption(text.plain(click.hint))
        key = "-".join(["table", *self.path, block.name])
        event = table(
            frame,
            block.name,
            caption=self.results.about,
            key=key,
            on_select="rerun",
            selection_mode="single-cell",
        )
        if _is_new(key, event.selection.cells):
            row, column = event.selection.cells[0]
            _follow(click, *_subject(block), frame.iloc[row], column)
        # In the table, the first arrow key would already count as a click.
        if row_name := _row_picker(frame.iloc[:, 0], f"{key}-row"):
            [row] = frame.index[frame.iloc[:, 0] == row_name][:1]
            _follow(click, *_subject(block), frame.loc[row], frame.columns[0])


@dataclass
class _Pickers:
    """The widgets of switches that lie one within another: a row of buttons, and a row of lists."""

    buttons: DeltaGenerator | None = None
    lists: list[Callable[[], object]] = field(default_factory=list)

    def pick(self, switch: Switch) -> str:
        """Return the name of the switch's chosen view. Buttons are drawn now, and a list later."""
        labels = {name: view.label for name, view in switch.views.items() if view.on_page}
        names = list(labels)
        elsewhere = switch.elsewhere
        if elsewhere is None:
            elsewhere = [] if switch.name == "view" else [st.query_params.get(switch.name, "")]
        name = address.read(switch.name, names, switch.default, elsewhere=elsewhere)
        if len(names) == 1:
            return name
        bound = address.bound(switch.name, name, among=names)
        if switch.label:
            options = {"format_func": labels.__getitem__, "width": 280, **bound}
            self.lists.append(partial(st.selectbox, switch.label, names, **options))
            return name
        if self.buttons is None:
            self.buttons = st.container(horizontal=True, horizontal_alignment="distribute")
        self.buttons.segmented_control(
            switch.name.capitalize(),
            names,
            format_func=lambda option: text.plain(labels[option]),
            required=True,
            label_visibility="collapsed",
            **bound,
        )
        return name

    def draw_lists(self) -> None:
        """Draw the lists in one row, beginning with the innermost switch."""
        if self.lists:
            with st.container(horizontal=True):
                for draw in reversed(self.lists):
                    draw()


def _row_picker(names: pd.Series, key: str) -> str | None:
    """Draw a list of a table's rows for the keyboard. Return one that has just been chosen."""
    name = st.selectbox(
        f"Open a {str(names.name).lower()}",
        names.head(_ROWS_LISTED).tolist(),
        index=None,
        key=key,
        width=280,
    )
    return name if _is_new(key, [name] if name else []) else None


def _subject(block: Chart | Table | Slot) -> tuple[object, ...]:
    return () if block.subject is None else (block.subject,)


def _is_new(key: str, selection: Sequence[object]) -> bool:
    """Whether something has just been selected. Streamlit reports a selection until it ends."""
    before = st.session_state.get(f"selected-{key}")
    st.session_state[f"selected-{key}"] = selection
    return bool(selection) and selection != before


def _follow(click: Click, *clicked: Any) -> None:
    """Do what a click asks, and draw the page again if that changed the address."""
    before = st.query_params.to_dict()
    click.action(*clicked)
    if st.query_params.to_dict() != before:
        st.rerun()
