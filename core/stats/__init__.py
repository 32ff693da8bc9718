"""Confidence intervals, paired tests and the bootstrap.

The unit of analysis is always the person, because one person's answers are not independent.
"""
