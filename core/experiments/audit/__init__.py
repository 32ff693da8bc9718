"""Checks on a cohort's profiles, and the queue of traits that need a person's look."""
