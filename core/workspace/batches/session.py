"""The model session of a run that uses batches.

It works in rounds. Each unit is replayed from the cache until it needs a call that is missing. The
missing calls of all units are submitted together, and once they are answered the next round begins.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...domain import CallFailed, Cancelled, EngineSpec, LimitReached, RunStopped, Workload, digest
from ...llm.batches.records import Batch
from ...llm.budget import Limits
from ...llm.calls import Call, CallLog
from ...llm.estimates import CostEstimate
from ...llm.providers.endpoint import Endpoint
from ...llm.providers.protocol import Request
from ...llm.reasoning import headroom_for
from ...llm.retries import StopSignal
from ...llm.session import ModelSession
from ..storage.batches import StoredBatches
from .endpoint import BatchEndpoint
from .submitting import Submitter

T = TypeVar("T")
R = TypeVar("R")

# Seconds between two polls of the provider. Each pause is 1.5 times the last.
FIRST_PAUSE = 0.1
LONGEST_PAUSE = 60.0

_HELD_AT_MOST = 50_000  # missing calls in memory, before a round submits those that it has
_MOST_FAILED_TRIALS = 3
# A user's function may catch any error, or word its prompt afresh each time that it runs.
_NEVER_BATCHED = ("method",)


class Deferred(RunStopped):
    """Raised to set a unit aside, because it needs a call that goes into the next batch."""


class BatchSession(ModelSession):
    """A session that sends its calls in batches, and waits for the replies.

    Without `limits.batch`, it only collects the batches of earlier attempts, and makes ordinary
    calls. `since` is when the attempt began, which may be before this process did.
    """

    _takes_batches = True

    def __init__(
        self,
        log: CallLog,
        stored: StoredBatches,
        limits: Limits,
        keys: Mapping[str, str] | None,
        prices: Path | None,
        *,
        since: float,
        asks_again: bool = False,
    ) -> None:
        super().__init__(log, limits, keys, prices, asks_again=asks_again, stops_if_hopeless=True)
        self._stored = stored
        self._since = since
        # A cancelled run still polls for the last replies, so that has a signal of its own.
        self._stop_polling = StopSignal()
        self._submitters: dict[EngineSpec, Submitter] = {}
        self._missing: dict[EngineSpec, dict[str, Request]] = {}
        self._failed: dict[str, CallFailed] = {}
        self._asked: set[str] = set()
        self._unread: set[str] = set()
        self._wasted_rounds = 0

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        """Apply `work` to every input, so that all their missing calls go into one round."""
        if not self.limits.batch:
            return super().map(work, inputs)
        results = []
        errors = []
        for value in inputs:
            try:
                results.append(work(value))
            except Exception as error:
                if isinstance(error, RunStopped) and not isinstance(error, Deferred):
                    raise
                errors.append(error)
        deferred = [error for error in errors if isinstance(error, Deferred)]
        if deferred:
            raise deferred[0]
        if errors:
            raise errors[0]
        return results

    def abandon(self) -> None:
        """Stop waiting for the provider to cancel. The batches stay on record."""
        super().abandon()
        self._stop_polling.set(Cancelled("Cancelled."))
        self._stop_polling.give_up()

    def estimate(self, workloads: Iterable[Workload]) -> CostEstimate:
        """Estimate what the workloads would take, at batch prices if those apply."""
        expected = super().estimate(workloads)
        return expected.in_batches() if self.limits.batch else expected

    def collect(self) -> None:
        """Wait for the batches already submitted, and store their replies."""
        with self._cancellable():
            self._wait(self._stop)

    def round(self, work: Callable[[str], None], units: Sequence[str]) -> None:
        """Do one round: replay the units, submit the calls they lack, and await the replies."""
        number = 1 + max((batch.round for batch in self._stored.own()), default=0)
        with self._cancellable():
            try:
                self._replay(work, units, number)
            except LimitReached:
                if not self._stored.awaited():
                    raise  # otherwise their real cost may leave enough for another round
            self._wait(self._stop)

    def cancel_batches(self) -> None:
        """Have the provider stop the run's batches, and keep the replies that it has by then."""
        self._stored.leave()
        for batch in self._stored.awaited():
            self._stored.update(batch, cancelling=True)
        self._wait(self._stop_polling)

    def abandon_batches(self) -> int:
        """Try to cancel the run's batches, then forget them.

        Returns the number of unanswered calls that may still be billed.
        """
        self._stored.leave()
        for batch in self._stored.awaited():
            if batch.remote:
                with suppress(RunStopped):
                    self._check(self._stored.update(batch, cancelling=True))
        lost = 0
        for batch in self._stored.awaited():
            if batch.state != "prepared":
                lost += len(self._stored.keys(batch))
            self._stored.end(batch, taken=True)
        return lost

    def _make(self, key: str, spec: EngineSpec, endpoint: Endpoint, request: Request) -> Call:
        if not self.limits.batch or request.purpose in _NEVER_BATCHED:
            return super()._make(key, spec, endpoint, request)
        if key in self._failed:
            raise self._failed[key]
        request = replace(request, room=request.room or headroom_for(spec, self._price(spec)))
        self._submitter(spec).dialect(key, request)
        self._missing.setdefault(spec, {})[key] = request
        self._asked.add(key)
        raise Deferred

    def _is_new(self, call: Call) -> bool:
        return call.time > self._since or super()._is_new(call)

    def _replay(self, work: Callable[[str], None], units: Sequence[str], number: int) -> None:
        self._missing = {}
        just_answered = self._unread & self._asked
        self._asked = set()
        self._unread = set()
        for unit in units:
            with suppress(Deferred):
                work(unit)
            if sum(map(len, self._missing.values())) >= _HELD_AT_MOST:
                self._submit(number)
        if just_answered - self._used:  # the replay did not ask what the last round paid for
            self._wasted_rounds += 1
        else:
            self._wasted_rounds = 0
        if self._missing and self._wasted_rounds > 1:
            raise RunStopped(
                "This run asks new questions each time that it is replayed, so batches would never "
                "finish it. Make your function repeatable, or resume with --no-batch."
            )
        self._submit(number)

    def _submit(self, number: int) -> None:
        missing = self._missing
        self._missing = {}
        for spec, requests in missing.items():
            # One process at a time, so that each sees what the others have submitted.
            with self._holding(digest("batches", spec.name)):
                self._submit_to(spec, requests, number)

    def _submit_to(self, spec: EngineSpec, requests: dict[str, Request], number: int) -> None:
        for key in self._stored.join(requests):
            del requests[key]
        requests = {key: request for key, request in requests.items() if not self.log.get(key)}
        submitter = self._submitter(spec)
        price = self._price(spec)
        self._settle(submitter, requests)
        self._update_budget()
        halved = price and price.in_batches()
        for batch, outcome in submitter.submit(requests, number, halved, self._budget):
            self._update_budget()
            self._stop.check()
            if outcome:
                submitter.learn(batch, outcome)
                break

    def _settle(self, submitter: Submitter, requests: dict[str, Request]) -> None:
        """Make the first call an ordinary one: a rejected parameter would fail every line."""
        while requests and not submitter.endpoint.settled:
            key = next(iter(requests))
            try:
                super()._make(key, submitter.spec, submitter.endpoint, requests.pop(key))
            except CallFailed as error:
                self._failed[key] = error
                if len(self._failed) >= _MOST_FAILED_TRIALS:
                    raise RunStopped(
                        f"No batch was sent, as ordinary calls fail. {error}"
                    ) from None

    def _wait(self, signal: StopSignal) -> None:
        pause = FIRST_PAUSE
        while batches := self._stored.awaited():
            for batch in batches:
                signal.check()
                # Another run's batch is left to that run's process, while it has one.
                if batch.run == self._stored.run or not self._stored.is_attended(batch.run):
                    self._check(batch)
            if self._stored.awaited():
                signal.sleep(pause)
                pause = min(pause * 1.5, LONGEST_PAUSE)
        self._update_budget()

    def _check(self, batch: Batch) -> None:
        submitter = self._submitter(batch.engine)
        outcome = submitter.batches.check(batch)
        if outcome and not batch.cancelling:
            submitter.learn(batch, outcome)

    @contextmanager
    def _cancellable(self) -> Iterator[None]:
        try:
            yield
        except Cancelled:
            self.cancel_batches()
            raise

    def _update_budget(self) -> None:
        """Tell the budget all that the run has submitted, whichever process did."""
        calls, cost = self._stored.spent()
        submitted = 0
        for batch in self._stored.own():
            if batch.state != "ended":
                submitted += batch.calls
                cost += batch.worst_cost
            else:
                calls += batch.lost
        self._budget.commit(calls + submitted, cost, submitted)

    def _collected(self, batch: Batch, call: Call) -> None:
        if batch.run == self._stored.run:
            self._budget.charge(call)
            self._unread.add(call.key)

    def _submitter(self, spec: EngineSpec) -> Submitter:
        if spec not in self._submitters:
            endpoint = self._endpoint_of(spec)
            if earlier := [batch for batch in self._stored.own() if batch.engine == spec]:
                endpoint.settle(earlier[-1].dialect)
            batches = BatchEndpoint(
                endpoint, self._stored, self._retry_policy, self._stop_polling, self._collected
            )
            self._submitters[spec] = Submitter(spec, endpoint, batches, self._stored)
        return self._submitters[spec]
