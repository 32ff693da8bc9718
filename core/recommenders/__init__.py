"""Recommenders: the arms of a simulated A/B test, and the references that give a score meaning."""
