"""Packing a run's missing calls into batches that fit the provider's limits and the caps."""

import json
import logging
import re
import secrets
import time
from collections.abc import Iterator, Mapping

from ...domain import EngineSpec, Json, ProviderRefused
from ...llm.batches.records import Batch, BatchLine
from ...llm.billing import worst_cost
from ...llm.budget import Budget
from ...llm.prices import Price
from ...llm.providers.dialects import simpler
from ...llm.providers.endpoint import Endpoint
from ...llm.providers.faults import Fault
from ...llm.providers.protocol import Dialect, Request
from ..storage.batches import StoredBatches
from .endpoint import BatchEndpoint, BatchOutcome

_log = logging.getLogger(__name__)

MOST_TRIES = 3
"""A call that this many batches left unanswered fails, until the run is resumed."""

# Seconds to wait when the provider's queue is full. Each wait is twice as long as the last.
FIRST_QUEUE_WAIT = 60.0
LONGEST_QUEUE_WAIT = 600.0

_QUEUE_IS_FULL = re.compile(r"token_limit_exceeded|enqueued|queue\b", re.IGNORECASE)
_TOO_LARGE = re.compile(r"batch.{0,40}too large", re.IGNORECASE)


class Submitter:
    """The sender of one model's batches, which adapts their size to the provider's queue.

    The provider's queue is shared by all of an account's batches, so a full one usually empties.
    A round that it refuses is therefore sent again after a wait, and halved only if it is refused
    a second time. Each batch that goes through doubles the size again.
    """

    def __init__(
        self, spec: EngineSpec, endpoint: Endpoint, batches: BatchEndpoint, stored: StoredBatches
    ) -> None:
        self.spec = spec
        self.endpoint = endpoint
        self.batches = batches
        self._stored = stored
        self._faults: dict[str, list[Fault]] = {}
        self._queue: int | None = None  # the calls that the provider was found to queue at once
        self._refused_round = 0  # the last one; its batches count as one refusal
        self._waited = False  # whether a round of the present size has had its wait
        self._must_wait = False
        self._queue_wait = FIRST_QUEUE_WAIT

    def submit(
        self, requests: Mapping[str, Request], number: int, price: Price | None, budget: Budget
    ) -> Iterator[tuple[Batch, BatchOutcome | None]]:
        """Send as many requests as the budget and the queue allow in round `number`.

        Yields each batch once it is sent, with an outcome if the provider did not accept it.
        """
        if self._must_wait and requests:
            self._wait_for_queue()
        keys = list(requests)
        if self._queue is not None:
            queued = sum(b.calls for b in self._stored.awaited() if b.engine == self.spec)
            keys = keys[: max(0, self._queue - queued)]
        worst = {key: worst_cost(price, requests[key]) for key in keys}
        keys = keys[: budget.admit(list(worst.values()))]
        lines = {key: BatchLine(requests[key], self.dialect(key, requests[key])) for key in keys}
        for bodies, size in self._split(lines):
            batch = Batch(
                id=secrets.token_hex(8),
                run=self._stored.run,
                engine=self.spec,
                round=number,
                calls=len(bodies),
                size=size,
                worst_cost=sum(worst[key] for key in bodies),
                price=price,
                dialect=self.endpoint.dialect(self.spec.reasoning),
                sent=time.time(),
            )
            if self._stored.add(batch, {key: lines[key] for key in bodies}):
                yield batch, self.batches.submit(batch, list(bodies.values()))

    def learn(self, batch: Batch, outcome: BatchOutcome) -> None:
        """Act on an ended batch: resize later ones, and note why calls went unanswered.

        Raises `ProviderRefused` if sending them again would not help.
        """
        if outcome.cancelled:
            raise ProviderRefused(
                f"The batch {batch.remote} was cancelled at the provider. Its replies are kept, "
                "and resuming asks for the rest."
            )
        fault = outcome.failure
        if fault is None:
            self._grow_queue(batch)
        elif fault.status == 413 or _TOO_LARGE.search(fault.detail):
            self._halve_queue(batch, fault)
            return
        elif _QUEUE_IS_FULL.search(fault.detail):
            self._queue_was_full(batch, fault)
            return
        if fault and fault.kind == "address":
            raise ProviderRefused(
                f"The address set for {self.spec.provider} has no batch API "
                f"({self.endpoint.complaint(fault)}). Resume with --no-batch."
            )
        for key, fault in outcome.unanswered.items():
            self._faults.setdefault(key, []).append(fault)
        one_of_each_kind = {fault.kind: fault for fault in outcome.unanswered.values()}
        for fault in one_of_each_kind.values():
            error = self.endpoint.explain(fault, 1)
            if isinstance(error, ProviderRefused):
                raise error

    def dialect(self, key: str, request: Request) -> Dialect:
        """Return the dialect for a call, simplified by any earlier rejections of that call.

        Raises `CallFailed` if the call has failed too often to be sent again.
        """
        dialect = self.endpoint.dialect(self.spec.reasoning)
        for tries, fault in enumerate(self._faults.get(key, ()), 1):
            other = simpler(dialect, request, fault.detail) if fault.kind == "rejected" else dialect
            if other is None or tries == MOST_TRIES:
                raise self.endpoint.explain(fault, tries)
            dialect = other
        return dialect

    def _queue_was_full(self, batch: Batch, fault: Fault) -> None:
        if batch.round == self._refused_round:
            return
        self._refused_round = batch.round
        if self._waited:
            self._halve_queue(batch, fault)
        else:
            self._must_wait = True

    def _wait_for_queue(self) -> None:
        _log.warning(
            "The batch queue at %s is full. Trying again in %.0f seconds.",
            self.spec.provider,
            self._queue_wait,
        )
        self.endpoint.pause(self._queue_wait)
        self._queue_wait = min(2 * self._queue_wait, LONGEST_QUEUE_WAIT)
        self._must_wait = False
        self._waited = True

    def _grow_queue(self, batch: Batch) -> None:
        self._waited = False
        self._queue_wait = FIRST_QUEUE_WAIT
        if self._queue is not None:
            self._queue = max(self._queue, 2 * batch.calls)

    def _halve_queue(self, batch: Batch, fault: Fault) -> None:
        tried = sum(
            other.calls
            for other in self._stored.own()
            if other.engine == self.spec and other.round == batch.round
        )
        if tried <= 1:
            raise ProviderRefused(
                f"The provider {self.spec.provider} has no room for another batch "
                f"({self.endpoint.complaint(fault)}). Resume when its queue is shorter."
            )
        self._queue = tried // 2
        self._waited = False

    def _split(self, lines: Mapping[str, BatchLine]) -> Iterator[tuple[dict[str, Json], int]]:
        """Split lines into batches, and yield each one's encoded lines and size in bytes."""
        api = self.batches.api
        size = 0
        bodies: dict[str, Json] = {}
        for key, line in lines.items():
            body = self.batches.body(key, line)
            length = len(json.dumps(body)) + 1
            if bodies and (len(bodies) == api.most_calls or size + length > api.most_bytes):
                yield bodies, size
                bodies = {}
                size = 0
            bodies[key] = body
            size += length
        if bodies:
            yield bodies, size
