"""A run's progress and spending in words, the same on the command line and in the pages."""

import time

from ..domain.wording import count
from ..llm import Allowance, CostEstimate, Limits, dollars
from .run import Run


def usage_text(run: Run) -> str:
    """Say how many calls a run made and what they cost, or return '' if it asked no model."""
    usage = run.usage
    abandoned = usage.get("abandoned", 0)
    if not (usage["calls"] or usage["cached"] or abandoned):
        return ""
    text = _calls(usage["calls"])
    if usage["cached"]:
        text += f" and {usage['cached']:,} from the cache"
    text += f", {cost_text(usage['cost'])}"
    if abandoned:
        text += f", plus {_calls(abandoned)} abandoned and possibly billed"
    return text


def overrun_text(run: Run) -> str:
    """Say that a run has passed the top of its estimate, or return '' if it has not."""
    cost = run.usage["cost"]
    if run.most_cost and cost is not None:
        if cost <= run.most_cost:
            return ""
        top = cost_text(run.most_cost)
    elif run.most_calls and run.usage["calls"] > run.most_calls:
        top = _calls(run.most_calls)
    else:
        return ""
    return f"past the top of its estimate, which was {top}"


def cautions(run: Run) -> list[str]:
    """List a sentence for each thing that did not go as estimated or as asked."""
    if overrun := overrun_text(run):
        return [f"This run went {overrun}.", *run.warnings]
    return list(run.warnings)


def unusable_text(run: Run) -> str:
    """Say how many of a run's answers were unusable."""
    answers = sum(entry.count for entry in run.unusable)
    verb = "was" if answers == 1 else "were"
    return f"{count(answers, 'answer')} {verb} unusable"


def unfinished_text(run: Run) -> str:
    """Say how far an unfinished run got, such as "unfinished, with 3 of 10 done"."""
    if run.waiting:
        return f"waiting for {batch_text(run)}"
    if run.done < run.total:
        return f"unfinished, with {run.done:,} of {run.total:,} done"
    return "unfinished"  # it went through every unit, but all its answers were unusable


def limit_text(
    limits: Limits, expected: CostEstimate, run: Run | None = None, retry: bool = False
) -> str:
    """Say at what spending the `expected` work will stop: new work, or the rest of a `run`."""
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
    allowance = run.allowance if run and run.allowance else Allowance.of(expected)
    if allowance.cost == 0:
        return "Its price is zero, so it needs no cap."
    return f"With no cap given, it stops at {allowance.text()}.{spent}"


def _caps(limits: Limits) -> str:
    caps = []
    if limits.max_cost is not None:
        caps.append(dollars(limits.max_cost))
    if limits.max_calls is not None:
        caps.append(_calls(limits.max_calls))
    return " and ".join(caps)


def _calls(number: int) -> str:
    return count(number, "call")


def cost_text(cost: float | None) -> str:
    """Write a cost in US dollars, with four decimals if it is under ten cents."""
    if cost is None:
        return "cost unknown"
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.4f}"


def duration_text(seconds: float) -> str:
    """Write a duration in seconds, minutes or hours, such as "12 min"."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h"


def batch_text(run: Run) -> str:
    """Say how far a run's batches are, such as "round 2: 5 of 9 calls answered", or ''."""
    if (waiting := run.waiting) is None:
        return ""
    expected = f" of about {run.rounds}" if waiting.round <= run.rounds else ""
    calls = f"{_calls(waiting.calls)} submitted"
    if waiting.answered is not None:
        calls = f"{waiting.answered:,} of {_calls(waiting.calls)} answered"
    return f"round {waiting.round}{expected}: {calls}"


def waiting_text(run: Run) -> str:
    """Say when a run's batches were submitted and what happens next, or '' if it has none."""
    if (waiting := run.waiting) is None:
        return ""
    submitted = f"Submitted {_ago(waiting.submitted)}"
    if waiting.batches:
        number = len(waiting.batches)
        names = ", ".join(waiting.batches) if number <= 3 else f"{number} batches"
        submitted += f" as {names}, and last checked {_ago(waiting.checked)}"
    elif not waiting.note:
        submitted += ", and not yet confirmed"
    if waiting.note:
        submitted += f": {waiting.note}"
    sentences = [f"{submitted}."]
    if waiting.cancelling:
        sentences.append("It is being cancelled, and the replies that the provider has are kept.")
    else:
        sentences.append("A batch takes up to 24 hours, and goes on while this computer is off.")
    if not waiting.attended:
        sentences.append("Resuming collects the replies, and sends no call twice.")
    return " ".join(sentences)


def _ago(moment: float) -> str:
    return f"{duration_text(time.time() - moment)} ago"


def progress_text(run: Run) -> str:
    """Write a run's line of progress: the share done, the time left and what it has spent."""
    parts = [f"{run.progress:.0%}", f"{run.done:,} of {run.total:,} done"]
    if run.waiting:
        doing = "cancelling" if run.waiting.cancelling else "waiting for"
        parts[0] = f"{doing} {batch_text(run)}"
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
