"""The report on a profiling run, as far as its summary tells."""

import pandas as pd

from ...charts.section import Section
from .results import ProfileSummary


def sections(summary: ProfileSummary) -> list[Section]:
    rows = [(user, version) for user, versions in summary.profiles.items() for version in versions]
    return [Section("Profiles", [pd.DataFrame(rows, columns=["User", "Profile version"])])]
