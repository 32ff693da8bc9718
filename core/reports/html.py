"""One HTML file that opens offline: every script, style and number is inside it."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from platform import python_version
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from plotly.offline import get_plotlyjs

from ..charts.sections import Alert, Block, Chart, Lead, Part, Section, Table, Verbatim, flattened
from ..domain import DATA_DIR, VERSION, Json
from ..domain.engines import engine_note
from ..domain.glossary import GLOSSARY
from ..domain.wording import first_sentence
from ..runs.anonymity import Names
from .tables import in_words

_LIBRARIES = ("numpy", "pandas", "scipy", "plotly", "onnxruntime", "openai", "anthropic")
_SPELLINGS = {
    "ranking score": ("ranking score", "ndcg"),
    "95% interval": ("interval",),
    "ALS": ("als ", "als:", "als."),
}


@dataclass(frozen=True)
class HtmlReport:
    """A result's sections as one HTML document.

    `facts` and `settings` say how the result was made, and `command` makes it again. Every table
    goes through `names`, which may hide the users' ids.
    """

    title: str
    verdict: str
    engines: Sequence[str]
    sections: Sequence[Part]
    facts: Mapping[str, object]
    settings: Json = field(default_factory=dict)
    command: str = ""
    dataset: str = ""
    warnings: Sequence[str] = ()
    names: Names = field(default_factory=Names)

    def html(self) -> str:
        """Render the document."""
        every = flattened(self.sections, lambda view: view.in_report, folding=True)
        sections = [section for section in map(self._section, every) if section["blocks"]]
        plotted = any("figure" in block for section in sections for block in section["blocks"])
        versions = [f"Traitscope {VERSION}", f"Python {python_version()}"]
        versions += [f"{name} {version(name)}" for name in _LIBRARIES]
        answer, more = first_sentence(self.verdict)
        return _template().render(
            report=self,
            answer=answer,
            more=more,
            engines=", ".join(map(_engine, self.engines)),
            sections=sections,
            settings=_flat(self.settings),
            terms=_terms(self.verdict, sections),
            versions=", ".join(versions),
            written=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
            plotly=get_plotlyjs() if plotted else "",
        )

    def _section(self, section: Section) -> Json:
        blocks = [drawn for block in section.blocks for drawn in self._block(block)]
        return vars(section) | {"blocks": blocks}

    def _block(self, block: Block) -> list[Json]:
        """Turn a block into what the template draws. Some blocks are for pages alone."""
        match block:
            case Chart():
                caption = [{"text": block.caption}] if block.caption else []
                return [_figure(block.make()), *caption]
            case Table():
                table = self.names.table(block.make())
                return [_table(table)] if len(table) else []
            case Verbatim():
                return [{"verbatim": block.text}]
            case Lead() | Alert() if block.text not in self.verdict:
                return [{"text": block.text}]
            case str() if block:
                return [{"text": block}]
        return []


@cache
def _template() -> Template:
    loader = FileSystemLoader([DATA_DIR / "report", DATA_DIR / "web"])
    options: Json = {"trim_blocks": True, "lstrip_blocks": True, "undefined": StrictUndefined}
    return Environment(loader=loader, autoescape=True, **options).get_template("report.html")


def _engine(name: str) -> str:
    return f"{name} ({note})" if (note := engine_note(name)) else name


def _figure(figure: go.Figure) -> Json:
    return {"figure": json.loads(go.Figure(figure).update_layout(template=_LOOK).to_json())}


def _table(table: pd.DataFrame) -> Json:
    table = in_words(table)
    return {
        "columns": [str(column) for column in table.columns],
        "numeric": [pd.api.types.is_numeric_dtype(dtype) for dtype in table.dtypes],
        "rows": [[_cell(value) for value in row] for row in table.itertuples(index=False)],
    }


_AXIS = {"gridcolor": "#e6e9ee", "zerolinecolor": "#d3d8df", "automargin": True}
_LOOK = {
    "layout": {
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": "#39424e"},
        "hoverlabel": {"align": "left"},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value)) or "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _flat(settings: Json, prefix: str = "") -> dict[str, str]:
    """Nested settings by dotted name, without the empty ones."""
    flat: dict[str, str] = {}
    for name, value in settings.items():
        if isinstance(value, list) and any(isinstance(part, dict) for part in value):
            value = value[0] if len(value) == 1 else dict(enumerate(value, 1))
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        elif value not in (None, "", []):
            flat[f"{prefix}{name}"] = _cell(value)
    return flat


def _spellings(term: str) -> tuple[str, ...]:
    return _SPELLINGS.get(term, (term.casefold(),))


def _terms(verdict: str, sections: list[Json]) -> dict[str, str]:
    """The glossary's entries for the terms that the report uses."""
    words = [verdict, *(f"{section['title']} {section['about']}" for section in sections)]
    for block in (block for section in sections for block in section["blocks"]):
        words += [*block.get("columns", ()), block.get("text", "")]
        if "metric" in map(str.casefold, block.get("columns", ())):
            words += [cell for row in block["rows"] for cell in row]
    text = " ".join(words).casefold()
    return {
        term: meaning
        for term, meaning in GLOSSARY.items()
        if any(re.search(rf"\b{re.escape(word)}", text) for word in _spellings(term))
    }
