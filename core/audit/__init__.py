"""Checks on a cohort's profiles, and the queue of traits that need a person's look."""

from .findings import CHECKS, Flag
from .job import AuditJob, AuditSpec

__all__ = ["CHECKS", "AuditJob", "AuditSpec", "Flag"]
