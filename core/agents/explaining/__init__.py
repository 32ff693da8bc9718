"""Why an agent made one decision, found by making it decide again with its traits changed."""

from .explanation import explain_decision, explanation_workload
from .results import Explanation, Flip, TraitContribution

__all__ = ["Explanation", "Flip", "TraitContribution", "explain_decision", "explanation_workload"]
