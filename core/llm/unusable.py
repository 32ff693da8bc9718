"""The answers that stayed unusable: why, how many, and whether going on is hopeless."""

import re
import threading
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from .calls import Call

_HOPELESS = 8  # this many unusable answers from a model, and not one usable
_HOPELESS_SCORED = 32  # the same among its scored answers, though others were usable
# The calls whose answers are a run's results, and what a message calls those answers.
_RESULTS = dict.fromkeys(("decide", "rate"), "answer that is scored") | {"audit": "verdict"}
_QUOTED_LENGTH = 200
_IDS = re.compile(r"\b(?:[cet]|r\d+\.)\d+(?:, (?:[cet]|r\d+\.)\d+)*\b")


@dataclass(frozen=True, slots=True)
class Unusable:
    """How many of an engine's answers failed for one reason. `call` and `reply` are an example."""

    engine: str
    reason: str
    count: int
    call: str
    reply: str


def by_reason(entries: Iterable[Unusable]) -> tuple[Unusable, ...]:
    """One entry for each engine and reason, the commonest first."""
    merged: dict[tuple[str, str], Unusable] = {}
    for entry in entries:
        first = merged.get((entry.engine, entry.reason))
        merged[entry.engine, entry.reason] = (
            replace(first, count=first.count + entry.count) if first else entry
        )
    return tuple(sorted(merged.values(), key=lambda entry: (-entry.count, entry.reason)))


class AnswerTally:
    """The answers of one session, stored or new. Safe to share between threads."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._usable: set[tuple[str, str]] = set()  # by engine, and the kind of result if any
        self._failed: Counter[tuple[str, str]] = Counter()
        self._unusable: dict[str, tuple[float, Unusable]] = {}
        self._batched: set[str] = set()

    def add(self, call: Call, reason: str) -> None:
        """Count an answer by its last call. `reason` is empty if it was usable."""
        group = (call.engine, _RESULTS.get(call.purpose, ""))
        with self._lock:
            if not reason:
                self._usable.add(group)
            elif call.key not in self._unusable:
                text = " ".join(call.reply.split())
                quoted = text[:_QUOTED_LENGTH] + "…" * (len(text) > _QUOTED_LENGTH)
                entry = Unusable(call.engine, _IDS.sub("an id", reason), 1, call.key, quoted)
                self._unusable[call.key] = (call.time, entry)
                self._failed[group] += 1
                if call.batch:
                    self._batched.add(call.key)

    def unusable(
        self, except_between: tuple[float, float] = (0, 0), except_batched: Iterable[str] = ()
    ) -> list[Unusable]:
        """Each unusable answer, but for those given in a span of time.

        A batch's answers may be read long after they were stored, so they are left out by key.
        """
        (start, end), left_out = except_between, set(except_batched)
        with self._lock:
            return [
                entry
                for key, (time, entry) in self._unusable.items()
                if not (key in left_out if key in self._batched else start < time < end)
            ]

    def batched(self) -> set[str]:
        """The keys of the unusable answers that came in batches."""
        with self._lock:
            return set(self._batched)

    def hopeless(self, *, at_end: bool = False, has_profiles: bool = False) -> str:
        """Why the work should stop, or ''. At its end, even a few answers are all there are.

        Work that `has_profiles` rests on usable answers too, given before this session.
        """
        with self._lock:
            usable, failed = set(self._usable), self._failed.copy()
        nothing = at_end and not (usable or has_profiles)
        for (engine, kind), count in failed.items():
            total = sum(n for (name, _), n in failed.items() if name == engine)
            if all(name != engine for name, _ in usable) and (total >= _HOPELESS or nothing):
                return self._explained(engine, "answer")
            enough = count >= (1 if at_end else _HOPELESS_SCORED)
            if kind and enough and (engine, kind) not in usable:
                return self._explained(engine, kind)
        return ""

    def _explained(self, engine: str, what: str) -> str:
        commonest = by_reason(entry for entry in self.unusable() if entry.engine == engine)[0]
        example = f" One reply was: “{commonest.reply}”" if commonest.reply else ""
        return (
            f"Every {what} from {engine} was unusable, most often because {commonest.reason}."
            f"{example} Check the model and its server. Resuming asks these calls again."
        )
