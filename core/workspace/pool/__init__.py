"""Doing a free run's units in worker processes, on this machine or on a Dask cluster.

The owner is the process that has claimed the run, and the only one that writes to the workspace.
`owner` hands out units in chunks and stores what comes back, `worker` does them, and `messages`
defines what passes between the two. `local` and `cluster` each start the workers.
"""
