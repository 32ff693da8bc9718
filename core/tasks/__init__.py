"""The three tasks: their instances, negative samplers and metrics. They know no engine."""

from .instances import make_instance
from .metrics import NDCG_FORMS, NdcgForm, answer_ratings, chance_level, fault, score
from .rating_bins import BINS, bin_labels, js_distance, jsd, rating_bin
from .samplers import SAMPLERS
from .settings import (
    DESCRIPTIONS,
    FAMILY,
    Setting,
    available_tasks,
    qualifies,
    qualifying,
    settings_for,
    visible_fields,
)

__all__ = [
    "BINS",
    "DESCRIPTIONS",
    "FAMILY",
    "NDCG_FORMS",
    "SAMPLERS",
    "NdcgForm",
    "Setting",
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
    "score",
    "settings_for",
    "visible_fields",
]
