"""Runs whose model calls go through a provider's batch API, at half price.

A batch can take a day, so it is recorded in the workspace and any later process can collect it.
`session` works through a run in rounds, `submitting` packs the missing calls into batches,
`endpoint` submits and collects one batch, and `attempts` keeps the run's record meanwhile.
"""
