"""Counting the answers that stayed unusable after a correction, and deciding when to give up."""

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
    """The count of an engine's answers that failed for one reason, with an example.

    `call` is the example's cache key, and `reply` the start of its text.
    """

    engine: str
    reason: str
    count: int
    call: str
    reply: str


def by_reason(entries: Iterable[Unusable]) -> tuple[Unusable, ...]:
    """Merge entries into one for each engine and reason, the most frequent first."""
    merged: dict[tuple[str, str], Unusable] = {}
    for entry in entries:
        key = (entry.engine, entry.reason)
        if key in merged:
            merged[key] = replace(merged[key], count=merged[key].count + entry.count)
        else:
            merged[key] = entry
    return tuple(sorted(merged.values(), key=lambda entry: (-entry.count, entry.reason)))


class AnswerTally:
    """The count of a session's usable and unusable answers. It is thread-safe."""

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
                quoted = " ".join(call.reply.split())
                if len(quoted) > _QUOTED_LENGTH:
                    quoted = quoted[:_QUOTED_LENGTH] + "…"
                entry = Unusable(call.engine, _IDS.sub("an id", reason), 1, call.key, quoted)
                self._unusable[call.key] = (call.time, entry)
                self._failed[group] += 1
                if call.batch:
                    self._batched.add(call.key)

    def unusable(
        self, except_between: tuple[float, float] = (0, 0), except_batched: Iterable[str] = ()
    ) -> list[Unusable]:
        """List the unusable answers, leaving out those that an earlier attempt has counted.

        An ordinary call is left out if it ended within `except_between`, in Unix seconds. A
        batch's answers may be read long after they were stored, so they are left out by key.
        """
        start, end = except_between
        counted_keys = set(except_batched)
        entries = []
        with self._lock:
            for key, (time, entry) in self._unusable.items():
                counted = key in counted_keys if key in self._batched else start < time < end
                if not counted:
                    entries.append(entry)
        return entries

    def batched(self) -> set[str]:
        """Return the cache keys of the unusable answers that came in batches."""
        with self._lock:
            return set(self._batched)

    def hopeless(self, *, at_end: bool = False, has_profiles: bool = False) -> str:
        """Say why the work should stop for lack of usable answers, or return '' if it need not.

        It should when all of an engine's answers are unusable, or all of those that are scored.
        Midway that takes many failures, and `at_end` one is enough. `has_profiles` says that the
        work built on usable answers from before this session.
        """
        with self._lock:
            usable = set(self._usable)
            failed = self._failed.copy()
        ended_with_nothing = at_end and not (usable or has_profiles)
        usable_engines = {engine for engine, _ in usable}
        enough_scored = 1 if at_end else _HOPELESS_SCORED
        for (engine, kind), count in failed.items():
            total = sum(number for (name, _), number in failed.items() if name == engine)
            if engine not in usable_engines and (total >= _HOPELESS or ended_with_nothing):
                return self._explained(engine, "answer")
            if kind and count >= enough_scored and (engine, kind) not in usable:
                return self._explained(engine, kind)
        return ""

    def _explained(self, engine: str, what: str) -> str:
        commonest = by_reason(entry for entry in self.unusable() if entry.engine == engine)[0]
        example = f" One reply was: “{commonest.reply}”" if commonest.reply else ""
        return (
            f"Every {what} from {engine} was unusable, most often because {commonest.reason}."
            f"{example} Check the model and its server. Resuming asks these calls again."
        )
