"""The user whom the pages show first."""

import numpy as np

from core.experiments.evaluation.spec import EvaluationSpec
from core.profiles import example_user
from core.runs.cohort import draw_cohort
from core.runs.scoring.results import EvaluationUnit
from core.runs.scoring.scores import tally
from core.tasks import Setting


def test_the_example_user_is_typical_of_how_agents_do(workspace, movielens):
    """The choice reads training events only, so nothing but this test ties it to a score."""
    user = example_user(movielens)
    cohort = {"users": [user, *draw_cohort(movielens, 40)]}
    spec = EvaluationSpec(methods=["semantic"], tasks=["discrimination"], users=41, cohort=cohort)
    units = workspace.runs.units(workspace.run(spec, movielens).id)
    cells = tally(map(EvaluationUnit.model_validate, units.values()))
    totals = cells["embedded", "semantic", "", Setting("discrimination", 3)].every
    low, high = np.quantile(totals.by_user("overlap@3:10"), [0.25, 0.75])
    assert low <= totals.value("overlap@3:10", [user]) <= high
