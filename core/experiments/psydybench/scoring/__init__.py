"""Scoring daily ratings against the human norms. `scorecard.py` puts the parts together."""
