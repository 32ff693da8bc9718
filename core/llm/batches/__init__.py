"""Clients for the providers' batch APIs, which answer at half price within 24 hours.

`workspace/batches/` uses them to carry out a run.
"""
