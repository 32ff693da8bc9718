"""Intervals, paired tests and the bootstrap. The person is always the unit."""
