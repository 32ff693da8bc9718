"""A position study of a real language model, which was recorded once and ships with Traitscope."""

from collections.abc import Sequence
from functools import cache, partial

from ...charts.sections import Chart, Lead, Section, Verbatim
from ...domain import DATA_DIR, Result
from ...recommenders.references import REFERENCES
from ...runs.scoring.results import Score
from .figures import recorded_figure
from .results import StudySummary


class RecordedStudy(Result):
    """A study's summary, which holds no user's data, and how it was made.

    `about` says what kind of model it was, and `finding` what its replies were like. The `commands`
    start its server, and run the study.
    """

    model: str
    about: str
    finding: str
    dataset: str
    date: str
    commands: list[str]
    summary: StudySummary


@cache
def recorded_position() -> RecordedStudy:
    """Read the recorded study."""
    return RecordedStudy.model_validate_json((DATA_DIR / "recorded" / "position.json").read_bytes())


def recorded_sections(embedded: Sequence[Score]) -> list[Section]:
    """Lay out the recorded study, beside an `embedded` agent's scores in the run that is shown."""
    study = recorded_position()
    summary = study.summary
    rows = [row for row in summary.results if row.method not in REFERENCES]
    first, *_, last = rows
    lead = Lead(
        f"In a recorded run, the small language model {study.model} scored {first.mean:.2f} when "
        f"the real choice came first, and {last.mean:.2f} when it came last. {study.finding}"
    )
    caption = (
        f"That line was recorded on {study.date}, with {first.users} users of {study.dataset}, and "
        f"is no part of this run. {study.about} Bars are 95% intervals."
    )
    chart = Chart("recorded", partial(recorded_figure, embedded, rows, study.model), caption)
    commands = [Verbatim(command) for command in study.commands]
    return [
        Section("A real language model, recorded", [lead, chart]),
        Section("How that was recorded", commands, folded=True),
    ]
