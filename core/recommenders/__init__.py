"""Recommenders: the arms of a simulated A/B test, and the baselines for agents' scores."""
