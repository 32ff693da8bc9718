"""Where a method fails, as sections of a report."""

from collections.abc import Callable

from ....charts.sections import Section
from ....runs.scoring.figures import label
from ....runs.scoring.results import Entrant, EvaluationSummary
from ....runs.scoring.scores import Cells, Key
from ....runs.scoring.verdict import headline_metric, setting_text
from ....runs.scoring.wording import several_engines
from .figures import slices_figure
from .losses import contenders, losses, usual_rival
from .results import Breakdown
from .tables import loss_table, slice_table
from .verdict import losses_sentence, verdict

CAPTION = (
    "Red is really worse than the rest and blue really better, after allowing for the number of "
    "slices looked at; a hollow dot may be luck. Lines are 95% intervals. Slices overlap, so "
    "several may show one weakness."
)
_LOSSES_SHOWN = 20


def sections(
    test: EvaluationSummary, cells: Cells, break_down: Callable[[Key, str], Breakdown]
) -> list[Section]:
    """For the best method of one test, on its headline metric."""
    metric, several = headline_metric(test.results), several_engines(test.results)
    keys = contenders(test.results, cells, metric)
    found = break_down(keys[0], metric)
    if not found.slices:
        return []
    figure = slices_figure(found, found.real or found.slices)
    opening = "" if metric == "rmse" else setting_text(test)
    said = verdict(found, several)
    said = f"{opening.rstrip(', ')}. {said}" if opening else said
    parts = [
        Section("Where it fails", [said, figure, *found.notes], CAPTION),
        Section("Every slice", [slice_table(found)], folded=True),
    ]
    if len(keys) > 1:
        pair = keys[0], usual_rival(keys, keys[0])
        lost, names = losses(cells, *pair, metric), [key_label(key, several) for key in pair]
        table, about = loss_table(lost, *names).head(_LOSSES_SHOWN), losses_sentence(lost, *names)
        parts.append(Section("On whom it loses most", [table], about, folded=True))
    return parts


def key_label(key: Key, several: bool) -> str:
    return label(Entrant(engine=key.engine, method=key.method), several)
