"""Evaluations and studies: the runner, the references, the statistics and the verdicts."""

from .agents import Agents, method_names
from .cohort import draw_cohort
from .evaluate import EvaluationJob
from .own_methods import add_profile_file, load_function, load_functions
from .references import FREE_REFERENCES, REFERENCE_ENGINE, REFERENCES
from .specs import DEFAULT_METHODS, PAPER_METHODS, EvaluationSpec, StudySpec
from .studies import STUDIES
from .study import StudyJob
from .units import Record, records
from .verdicts import verdict

__all__ = [
    "DEFAULT_METHODS",
    "FREE_REFERENCES",
    "PAPER_METHODS",
    "REFERENCES",
    "REFERENCE_ENGINE",
    "STUDIES",
    "Agents",
    "EvaluationJob",
    "EvaluationSpec",
    "Record",
    "StudyJob",
    "StudySpec",
    "add_profile_file",
    "draw_cohort",
    "load_function",
    "load_functions",
    "method_names",
    "records",
    "verdict",
]
