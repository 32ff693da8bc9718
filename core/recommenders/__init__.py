"""Recommenders that read no profile: the references that give a score its meaning."""
