"""A titled part of a report: figures, tables and text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pandas as pd
import plotly.graph_objects as go


@dataclass(frozen=True)
class Verbatim:
    """Text shown with its line breaks, such as a prompt."""

    text: str


Block: TypeAlias = go.Figure | pd.DataFrame | Verbatim | str


@dataclass(frozen=True)
class Section:
    """`about` says how to read the blocks. A `folded` section opens on a click."""

    title: str
    blocks: Sequence[Block]
    about: str = ""
    folded: bool = False
