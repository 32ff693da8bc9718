"""The command that repeats a stored run under today's defaults."""

from .run import Run


def repeat_command(run: Run) -> str:
    """The run's stored command, with the negatives named where it relied on an earlier default.

    Up to version 0.1.0 the default was `uniform`, and commands left it out.
    """
    if not run.command or run.spec.get("negatives") != "uniform":
        return run.command
    if " --negatives " in run.command:
        return run.command
    return f"{run.command} --negatives uniform"
