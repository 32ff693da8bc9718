"""The kinds of run. Each has a `spec`, a `job`, `results`, a `verdict` and `figures`."""
