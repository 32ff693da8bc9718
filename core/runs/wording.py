"""A run's progress and spending in words, the same on the command line and in the pages."""

import time

from ..llm import Allowance, CostEstimate, Limits, dollars
from .run import Run


def usage_text(run: Run) -> str:
    """Empty for a run that asked no model."""
    usage = run.usage
    lost = usage.get("abandoned", 0)
    if not (usage["calls"] or usage["cached"] or lost):
        return ""
    cached = f" and {usage['cached']:,} from the cache" if usage["cached"] else ""
    return f"{_calls(usage['calls'])}{cached}, {cost_text(usage['cost'])}" + (
        f", plus {_calls(lost)} abandoned and possibly billed" if lost else ""
    )


def overrun_text(run: Run) -> str:
    """Empty unless the run has passed the top of its estimate."""
    cost, calls = run.usage["cost"], run.usage["calls"]
    if run.most_cost and cost is not None:
        top = cost_text(run.most_cost) if cost > run.most_cost else ""
    else:
        top = _calls(run.most_calls) if run.most_calls and calls > run.most_calls else ""
    return top and f"past the top of its estimate, which was {top}"


def cautions(run: Run) -> list[str]:
    """Sentences on what did not go as estimated or as asked."""
    overrun = overrun_text(run)
    return [*([f"This run went {overrun}."] if overrun else []), *run.warnings]


def unusable_text(run: Run) -> str:
    count = sum(entry.count for entry in run.unusable)
    return f"{count:,} answer{' was' if count == 1 else 's were'} unusable"


def unfinished_text(run: Run) -> str:
    """A run whose every answer was unusable has been through all its units, so it gets no count."""
    if run.waiting:
        return f"waiting for {batch_text(run)}"
    return "unfinished" + f", with {run.done:,} of {run.total:,} done" * (run.done < run.total)


def limit_text(
    limits: Limits, expected: CostEstimate, run: Run | None = None, retry: bool = False
) -> str:
    """Where work will stop under `limits`: new work, or the `expected` rest of a `run`."""
    limits = limits.after(run.limits if run else None)
    if limits.no_cap:
        return "It has no cap."
    spent = ""
    if run and run.usage["calls"]:
        spent = f" That includes what it has spent: {_calls(run.usage['calls'])}, "
        spent += f"{cost_text(run.usage['cost'])}."
    if limits.capped:
        return f"Its cap is {_caps(limits)}.{spent}"
    if run and (retry or run.allowance is None or (run.batched and not expected.batch)):
        run = run.expecting(expected)
    allowance = (run and run.allowance) or Allowance.of(expected)
    if allowance.cost == 0:
        return "Its price is zero, so it needs no cap."
    return f"With no cap given, it stops at {allowance.text()}.{spent}"


def _caps(limits: Limits) -> str:
    cost, calls = limits.max_cost, limits.max_calls
    caps = ["" if cost is None else dollars(cost), "" if calls is None else _calls(calls)]
    return " and ".join(filter(None, caps))


def _calls(count: int) -> str:
    return f"{count:,} call{'s' * (count != 1)}"


def cost_text(cost: float | None) -> str:
    if cost is None:
        return "cost unknown"
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"


def duration_text(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def batch_text(run: Run) -> str:
    """How far the batches are that the run waits for, such as "round 2: 5 of 9 calls answered"."""
    if (waiting := run.waiting) is None:
        return ""
    expected = f" of about {run.rounds}" if waiting.round <= run.rounds else ""
    calls = f"{_calls(waiting.calls)} submitted"
    if waiting.answered is not None:
        calls = f"{waiting.answered:,} of {_calls(waiting.calls)} answered"
    return f"round {waiting.round}{expected}: {calls}"


def waiting_text(run: Run) -> str:
    """The same in sentences, with what happens next; or ''."""
    if (waiting := run.waiting) is None:
        return ""
    said = [f"Submitted {_ago(waiting.submitted)}"]
    if waiting.batches:
        count = len(waiting.batches)
        named = ", ".join(waiting.batches) if count <= 3 else f"{count} batches"
        said[0] += f" as {named}, and last checked {_ago(waiting.checked)}"
    elif not waiting.note:
        said[0] += ", and not yet confirmed"
    said[0] += f": {waiting.note}." if waiting.note else "."
    if waiting.cancelling:
        said.append("It is being cancelled, and the replies that the provider has are kept.")
    else:
        said.append("A batch takes up to 24 hours, and goes on while this computer is off.")
    if not waiting.attended:
        said.append("Resuming collects the replies, and sends no call twice.")
    return " ".join(said)


def _ago(moment: float) -> str:
    return f"{duration_text(time.time() - moment)} ago"


def progress_text(run: Run) -> str:
    parts = [f"{run.progress:.0%}", f"{run.done:,} of {run.total:,} done"]
    if run.waiting:
        parts[0] = f"{'cancelling' if run.waiting.cancelling else 'waiting for'} {batch_text(run)}"
    if run.active and run.finishing:
        parts.insert(0, f"finishing {_calls(run.finishing)}")
    elif run.seconds_left is not None:
        parts.append(f"about {duration_text(run.seconds_left)} left")
    if usage := usage_text(run):
        parts.append(usage)
    if run.active and (overrun := overrun_text(run)):
        parts.append(overrun)
    if run.failures:
        parts.append(f"{len(run.failures)} failed")
    return " · ".join(parts)
