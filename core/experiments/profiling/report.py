"""The report on a profiling run, as far as its summary tells."""

from typing import Any

import pandas as pd

from ...charts.sections import Section
from ...workspace.results import Results
from .results import ProfileSummary


def sections(results: Results[Any, ProfileSummary]) -> list[Section]:
    summary = results.summary
    rows = [(user, version) for user, versions in summary.profiles.items() for version in versions]
    return [Section("Profiles", [pd.DataFrame(rows, columns=["User", "Profile version"])])]
