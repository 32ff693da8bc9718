"""A run's job, the context that the job is handed, and the executor that works through it."""
