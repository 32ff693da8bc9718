"""Why an agent made one decision, found by making it decide again with its traits changed."""

from .explanation import explain_decision, explanation_workload
from .results import Contribution, Explanation, Flip

__all__ = ["Contribution", "Explanation", "Flip", "explain_decision", "explanation_workload"]
