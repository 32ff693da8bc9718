"""The tasks on which agents are tested: discrimination, ranking and rating.

This package draws each task's instances, samples their negatives and scores the answers. It knows
nothing of the engines that answer.
"""

from .instances import fault
from .protocol import NdcgForm, Task
from .ranking import NDCG_FORMS
from .rating import answer_ratings
from .rating_bins import BINS, bin_labels, js_distance, jsd, rating_bin
from .samplers import FAIR, PAPER, SAMPLERS, usual_negatives
from .settings import Setting, qualifies, qualifying, settings_for
from .table import (
    FAMILY,
    TASKS,
    available_tasks,
    chance_level,
    make_instance,
    require_task,
    score,
    task_named,
    usual_task,
    visible_fields,
)

__all__ = [
    "BINS",
    "FAIR",
    "FAMILY",
    "NDCG_FORMS",
    "PAPER",
    "SAMPLERS",
    "TASKS",
    "NdcgForm",
    "Setting",
    "Task",
    "answer_ratings",
    "available_tasks",
    "bin_labels",
    "chance_level",
    "fault",
    "js_distance",
    "jsd",
    "make_instance",
    "qualifies",
    "qualifying",
    "rating_bin",
    "require_task",
    "score",
    "settings_for",
    "task_named",
    "usual_negatives",
    "usual_task",
    "visible_fields",
]
