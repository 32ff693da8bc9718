"""A session that works in rounds: replay, submit the calls that are missing, wait, and again."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...domain import CallFailed, Cancelled, EngineSpec, LimitReached, RunStopped, Workload, digest
from ..budget import Limits
from ..calls import Call, CallLog
from ..estimates import CostEstimate
from ..providers.endpoint import Endpoint
from ..providers.protocol import Request
from ..reasoning import room_for
from ..retries import StopSignal
from ..session import Session
from .endpoint import BatchEndpoint
from .records import Batch, Ledger
from .submitting import Submitter

T = TypeVar("T")
R = TypeVar("R")

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 60.0
"""Seconds between two looks at the provider. Each pause is half as long again as the last."""

_HELD_AT_MOST = 50_000  # missing calls in memory, before a round submits those that it has
_FAILED_TRIALS = 3
# A user's function may catch any error, or word its prompt afresh each time that it runs.
_NEVER_BATCHED = ("method",)


class Deferred(RunStopped):
    """The work needs a call that goes into the next batch."""


class BatchSession(Session):
    """Batches its calls if `limits.batch`; otherwise it only collects the batches that are out.

    `since` is when the attempt began, which may be before this process did.
    """

    _takes_batches = True

    def __init__(
        self,
        log: CallLog,
        ledger: Ledger,
        limits: Limits,
        keys: Mapping[str, str] | None,
        prices: Path | None,
        *,
        since: float,
        asks_again: bool = False,
    ) -> None:
        super().__init__(log, limits, keys, prices, asks_again=asks_again, stops_if_hopeless=True)
        self._ledger, self._since = ledger, since
        self._leaving = StopSignal()
        self._submitters: dict[EngineSpec, Submitter] = {}
        self._missing: dict[EngineSpec, dict[str, Request]] = {}
        self._failed: dict[str, CallFailed] = {}
        self._asked: set[str] = set()
        self._unread: set[str] = set()
        self._wasted_rounds = 0

    def map(self, work: Callable[[T], R], inputs: Sequence[T]) -> list[R]:
        """Every input is tried, so that all their missing calls go into one round."""
        if not self.limits.batch:
            return super().map(work, inputs)
        results, errors = [], []
        for value in inputs:
            try:
                results.append(work(value))
            except Exception as error:
                if isinstance(error, RunStopped) and not isinstance(error, Deferred):
                    raise
                errors.append(error)
        if errors:
            raise next((error for error in errors if isinstance(error, Deferred)), errors[0])
        return results

    def abandon(self) -> None:
        """Wait no longer for the provider to cancel. Its batches stay on record."""
        super().abandon()
        self._leaving.set(Cancelled("Cancelled."))
        self._leaving.give_up()

    def estimate(self, workloads: Iterable[Workload]) -> CostEstimate:
        expected = super().estimate(workloads)
        return expected.in_batches() if self.limits.batch else expected

    def collect(self) -> None:
        """Wait for the batches that are out, and store their replies."""
        with self._cancellable():
            self._wait(self._stop)

    def round(self, work: Callable[[str], None], units: Sequence[str]) -> None:
        """Take each unit as far as stored calls go, and get the calls that they need next."""
        number = 1 + max((batch.round for batch in self._ledger.own()), default=0)
        with self._cancellable():
            try:
                self._replay(work, units, number)
            except LimitReached:
                if not self._ledger.awaited():
                    raise  # otherwise their real cost may leave room for more
            self._wait(self._stop)

    def cancel_batches(self) -> None:
        """Have the provider stop the run's batches, and keep the replies that it has by then."""
        self._ledger.leave()
        for batch in self._ledger.awaited():
            self._ledger.update(batch, cancelling=True)
        self._wait(self._leaving)

    def abandon_batches(self) -> int:
        """Forget the run's batches, cancelled if possible. Counts the calls that may be billed."""
        self._ledger.leave()
        for batch in self._ledger.awaited():
            if batch.remote:
                with suppress(RunStopped):
                    self._check(self._ledger.update(batch, cancelling=True))
        lost = 0
        for batch in self._ledger.awaited():
            lost += len(self._ledger.keys(batch)) * (batch.state != "prepared")
            self._ledger.end(batch, taken=True)
        return lost

    def _make(self, key: str, spec: EngineSpec, endpoint: Endpoint, request: Request) -> Call:
        if not self.limits.batch or request.purpose in _NEVER_BATCHED:
            return super()._make(key, spec, endpoint, request)
        if key in self._failed:
            raise self._failed[key]
        request = replace(request, room=request.room or room_for(spec, self._price(spec)))
        self._submitter(spec).dialect(key, request)
        self._missing.setdefault(spec, {})[key] = request
        self._asked.add(key)
        raise Deferred

    def _is_new(self, call: Call) -> bool:
        return call.time > self._since or super()._is_new(call)

    def _replay(self, work: Callable[[str], None], units: Sequence[str], number: int) -> None:
        self._missing = {}
        unread, self._asked, self._unread = self._unread & self._asked, set(), set()
        for unit in units:
            with suppress(Deferred):
                work(unit)
            if sum(map(len, self._missing.values())) >= _HELD_AT_MOST:
                self._submit(number)
        self._wasted_rounds = self._wasted_rounds + 1 if unread - self._met else 0
        if self._missing and self._wasted_rounds > 1:
            raise RunStopped(
                "This run asks new questions each time that it is replayed, so batches would never "
                "finish it. Make your function repeatable, or resume with --no-batch."
            )
        self._submit(number)

    def _submit(self, number: int) -> None:
        missing, self._missing = self._missing, {}
        for spec, requests in missing.items():
            # One process at a time, so that each sees what the others have submitted.
            with self._holding(digest("batches", spec.name)):
                self._submit_to(spec, requests, number)

    def _submit_to(self, spec: EngineSpec, requests: dict[str, Request], number: int) -> None:
        for key in self._ledger.join(requests):
            del requests[key]
        requests = {key: request for key, request in requests.items() if not self.log.get(key)}
        submitter, price = self._submitter(spec), self._price(spec)
        self._settle(submitter, requests)
        self._account()
        halved = price and price.in_batches()
        for batch, ending in submitter.submit(requests, number, halved, self._budget):
            self._account()
            self._stop.check()
            if ending:
                submitter.learn(batch, ending)
                break

    def _settle(self, submitter: Submitter, requests: dict[str, Request]) -> None:
        """Make the first call an ordinary one: a rejected parameter would fail every line."""
        while requests and not submitter.endpoint.settled:
            key = next(iter(requests))
            try:
                super()._make(key, submitter.spec, submitter.endpoint, requests.pop(key))
            except CallFailed as error:
                self._failed[key] = error
                if len(self._failed) >= _FAILED_TRIALS:
                    raise RunStopped(
                        f"No batch was sent, as ordinary calls fail. {error}"
                    ) from None

    def _wait(self, signal: StopSignal) -> None:
        pause = FIRST_PAUSE
        while batches := self._ledger.awaited():
            for batch in batches:
                signal.check()
                # Another run's batch is left to that run's process, while it has one.
                if batch.run == self._ledger.run or not self._ledger.is_attended(batch.run):
                    self._check(batch)
            if self._ledger.awaited():
                signal.sleep(pause)
                pause = min(pause * 1.5, LONGEST_PAUSE)
        self._account()

    def _check(self, batch: Batch) -> None:
        submitter = self._submitter(batch.engine)
        ending = submitter.batches.check(batch)
        if ending and not batch.cancelling:
            submitter.learn(batch, ending)

    @contextmanager
    def _cancellable(self) -> Iterator[None]:
        try:
            yield
        except Cancelled:
            self.cancel_batches()
            raise

    def _account(self) -> None:
        """Tell the budget all that the run has submitted, whichever process did."""
        calls, cost = self._ledger.spent_since(0)
        submitted = 0
        for batch in self._ledger.own():
            if batch.state != "ended":
                submitted += batch.calls
                cost += batch.worst_cost
            else:
                calls += batch.lost
        self._budget.commit(calls + submitted, cost, submitted)

    def _collected(self, batch: Batch, call: Call) -> None:
        if batch.run == self._ledger.run:
            self._budget.charge(call)
            self._unread.add(call.key)

    def _submitter(self, spec: EngineSpec) -> Submitter:
        if spec not in self._submitters:
            endpoint = self._endpoint_of(spec)
            if earlier := [batch for batch in self._ledger.own() if batch.engine == spec]:
                endpoint.settle(earlier[-1].dialect)
            batches = BatchEndpoint(
                endpoint, self._ledger, self._retry_policy, self._leaving, self._collected
            )
            self._submitters[spec] = Submitter(spec, endpoint, batches, self._ledger)
        return self._submitters[spec]
