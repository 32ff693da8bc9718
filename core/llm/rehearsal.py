from .dry_run import DryRunSession as Rehearsal  # noqa: F401  # forward
