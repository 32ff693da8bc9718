"""Grouping a cohort by its profiles into named segments."""
