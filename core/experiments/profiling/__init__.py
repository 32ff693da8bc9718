"""Building some users' profiles as a run, so that paid ones can be capped and resumed."""
