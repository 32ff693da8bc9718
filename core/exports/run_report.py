"""The parts of a report on a run, for each kind of run."""

import pandas as pd

from ..domain import Json
from .report import Section


def run_sections(kind: str, summary: Json) -> list[Section]:
    return [Section("Results", [pd.DataFrame(summary["results"])])]
