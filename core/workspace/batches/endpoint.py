"""Submitting and collecting one model's batches, each only once even if a process dies."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from ...domain import Json, ProviderRefused, digest
from ...llm.batches.protocol import BatchApi, RemoteBatch
from ...llm.batches.records import Batch, BatchLine
from ...llm.billing import call_record
from ...llm.calls import Call
from ...llm.providers.endpoint import Endpoint, Exchange
from ...llm.providers.faults import Fault
from ...llm.providers.protocol import Reply
from ...llm.retries import RetryPolicy, StopSignal, with_retries
from ..storage.batches import StoredBatches

T = TypeVar("T")

# A batch whose sender died may not be in the provider's list yet. It is given this long to appear,
# plus a second for each megabyte, unless it was sent over an hour ago.
LISTING_SECONDS = 30.0
_LONG_AGO = 3600
_NO_REPLY = Fault("temporary", "its batch ended without it")


@dataclass(frozen=True, slots=True)
class BatchOutcome:
    """How a batch ended: with some lines `unanswered`, or with a `failure` of the whole.

    `cancelled` means that someone else cancelled it, in the provider's console.
    """

    unanswered: Mapping[str, Fault] = field(default_factory=dict)
    failure: Fault | None = None
    cancelled: bool = False


class BatchEndpoint:
    """The batch API of one model, kept in step with the stored record of its batches.

    `on_call` is given each reply once it is stored. `stop` cuts every wait short.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        stored: StoredBatches,
        retry_policy: RetryPolicy,
        stop: StopSignal,
        on_call: Callable[[Batch, Call], None],
    ) -> None:
        self._endpoint = endpoint
        self._stored = stored
        self._on_call = on_call
        self._retry_policy = retry_policy
        self._stop = stop
        self._reached = False
        self._first_searched: dict[str, float] = {}
        self._ruled_out: set[tuple[str, str]] = set()

    @cached_property
    def api(self) -> BatchApi:
        """The provider's batch client. Its SDK is imported on first use."""
        sdk = self._endpoint.client().sdk
        if self._endpoint.provider == "anthropic":
            from ...llm.batches.anthropic import AnthropicBatches

            return AnthropicBatches(sdk)
        from ...llm.batches.openai import OpenAIBatches

        return OpenAIBatches(sdk)

    def body(self, key: str, line: BatchLine) -> Json:
        """Encode one call as a line of a batch."""
        return self.api.line(key, *self._endpoint.encode(line.request, line.dialect))

    def submit(self, batch: Batch, bodies: Sequence[Json]) -> BatchOutcome | None:
        """Send a batch that is stored as prepared.

        Returns an outcome only if the provider certainly did not accept it.
        """

        def create() -> str | None:
            try:
                return self.api.create(batch, bodies)
            except Fault as fault:
                rejected = 400 <= fault.status < 500 and fault.status != 408
                if rejected or fault.kind == "unreachable":
                    raise
                return None  # it may have been accepted, so `check` looks for it

        try:
            marker = self._retried(lambda: self.api.prepare(batch, bodies))
            account = self._endpoint.account_digest(batch.id)
            batch = self._stored.update(
                batch, state="sent", marker=marker, account=account, sent=time.time()
            )
            self._stored.flush()
            remote = self._retried(create) if batch.state == "sent" else None
        except Fault as fault:
            return self._not_accepted(batch, fault)
        if remote:
            self._stored.update(batch, state="accepted", remote=remote, checked=time.time())
        return None

    def check(self, batch: Batch) -> BatchOutcome | None:
        """Poll a batch. If it has ended, store its replies and return its outcome."""
        if batch.state == "prepared":
            return self._not_accepted(batch, None)
        try:
            return self._retried(lambda: self._check(batch))
        except Fault as fault:
            if fault.kind == "temporary" or (fault.kind == "unreachable" and self._reached):
                complaint = self._endpoint.complaint(fault)
                self._stored.update(batch, note=f"the provider does not answer ({complaint})")
                return None
            if fault.status == 404:
                problem = f"The provider no longer has the batch {batch.remote}, or its results."
                raise self._unresolved(batch, problem) from None
            raise ProviderRefused(str(self._endpoint.explain(fault, 1))) from None

    def _check(self, batch: Batch) -> BatchOutcome | None:
        if batch.state == "sent":
            return self._reconcile(batch)
        remote = self.api.retrieve(batch.remote)
        if remote.ended:
            return self._collect(batch, remote)
        if batch.cancelling and not remote.cancelled:
            try:
                self.api.cancel(remote.id)
            except Fault as fault:
                if fault.status not in (400, 409):  # it has ended meanwhile, or is about to
                    raise
        self._stored.update(batch, answered=remote.answered, checked=time.time(), note="")
        return None

    def _reconcile(self, batch: Batch) -> BatchOutcome | None:
        """Find out from the provider's list whether it took a batch that it never confirmed."""
        waited = time.monotonic() - self._first_searched.setdefault(batch.id, time.monotonic())
        known = {other.remote for other in self._stored.own()}
        undecided = []
        for remote in self.api.candidates(batch):
            if remote.id in known or (batch.id, remote.id) in self._ruled_out:
                continue
            if self.api.has_unique_marker or (remote.ended and self._holds(remote, batch)):
                return self._check(self._stored.update(batch, state="accepted", remote=remote.id))
            if remote.ended:
                self._ruled_out.add((batch.id, remote.id))
            else:
                undecided.append(remote.id)
        note = "looking for a batch that the provider never confirmed"
        if undecided:
            note = f"only its results will show whether {' or '.join(undecided)} is this run's"
            if batch.cancelling:
                raise self._unresolved(
                    batch,
                    f"The provider never confirmed a batch, and {note}, so it was not cancelled. "
                    "Cancel it in the provider's console if it is, or resume to wait for it.",
                )
        elif batch.account != self._endpoint.account_digest(batch.id):
            raise self._unresolved(
                batch,
                f"Whether the provider took a batch of {batch.calls:,} calls can't be told, so "
                "they were not sent again.",
            )
        elif waited >= LISTING_SECONDS + batch.size / 1e6 or time.time() - batch.sent > _LONG_AGO:
            return self._not_accepted(batch, Fault("temporary", "its batch never arrived"))
        self._stored.update(batch, note=note, checked=time.time())
        return None

    def _holds(self, remote: RemoteBatch, batch: Batch) -> bool:
        """Say whether an ended batch at the provider has exactly this batch's calls."""
        try:
            return {key for key, _ in self.api.results(remote)} == self._stored.keys(batch)
        except Fault as fault:
            if fault.status != 404:
                raise
        raise self._unresolved(
            batch,
            f"The results of {remote.id} are gone, so whether it is this run's can't be told.",
        )

    def _collect(self, batch: Batch, remote: RemoteBatch) -> BatchOutcome:
        if remote.failure:
            return self._not_accepted(batch, remote.failure)
        faults: dict[str, Fault] = {}
        for key, outcome in self.api.results(remote):
            if isinstance(outcome, Reply):
                self._keep(batch, remote, key, outcome)
            elif outcome.kind == "blocked":
                complaint = self._endpoint.complaint(outcome)
                blocked = Reply(complaint, "blocked", None, None)
                self._keep(batch, remote, key, blocked, billed=outcome.billed)
            else:
                faults[key] = outcome
                if outcome.billed:
                    self._keep(batch, remote, key, outcome.billed, usable=False)
        unanswered = dict.fromkeys(self._stored.keys(batch), _NO_REPLY) | faults
        self._stored.end(batch, taken=True)
        if remote.cancelled:
            return BatchOutcome(cancelled=bool(unanswered) and not batch.cancelling)
        return BatchOutcome(unanswered)

    def _keep(
        self,
        batch: Batch,
        remote: RemoteBatch,
        key: str,
        reply: Reply,
        *,
        usable: bool = True,
        billed: Reply | None = None,
    ) -> None:
        if (line := self._stored.line(batch, key)) is None:
            return  # an earlier process stored it
        messages, sent = self._endpoint.encode(line.request, line.dialect)
        exchange = Exchange(
            messages, sent, reply, remote.seconds, attempts=1, broken=(billed,) if billed else ()
        )
        # A reply that broke off is paid for, so it is stored, but under a key no request has.
        place = key if usable else digest(key, secrets.token_hex())
        call = call_record(place, batch.engine, line.request, exchange, batch.price)
        call = replace(call, batch=remote.id)
        if self._stored.answer(batch, key, call):
            self._on_call(batch, call)

    def _not_accepted(self, batch: Batch, fault: Fault | None) -> BatchOutcome:
        unanswered = dict.fromkeys(self._stored.keys(batch), fault) if fault else {}
        self._stored.end(batch, taken=False)
        return BatchOutcome(unanswered, fault)

    def _unresolved(self, batch: Batch, problem: str) -> ProviderRefused:
        if batch.account != self._endpoint.account_digest(batch.id):
            problem += " It was sent with another key or address: resume with that one."
        return ProviderRefused(
            f"{problem} To give it up, at the risk of paying for its calls twice: "
            f"traitscope runs cancel {batch.run} --abandon"
        )

    def _retried(self, attempt: Callable[[], T]) -> T:
        reached = self._reached
        outcome = with_retries(attempt, self._retry_policy, self._stop, reached=reached)
        self._reached = True
        return outcome
