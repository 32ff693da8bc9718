"""Doing a free run's units on this machine's cores, or on a Dask cluster.

`owner` hands units out and stores what comes back, `worker` does them, and `messages` is what
passes between the two. `local` and `cluster` each start an executor.
"""
