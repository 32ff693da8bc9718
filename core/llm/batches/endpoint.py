"""One model's batches: each is submitted once, whenever the process dies, and collected once."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from ...domain import Json, ProviderRefused, digest
from ..billing import record
from ..calls import Call
from ..providers.endpoint import Endpoint, Exchange
from ..providers.faults import Fault
from ..providers.protocol import Reply
from ..retries import RetryPolicy, StopSignal, with_retries
from .protocol import BatchApi, Remote
from .records import Batch, Ledger, Line

T = TypeVar("T")

# A request whose sender has died may still be on its way into the provider's list. It is given
# this long to show, and a second for each megabyte; but no time once it is an hour old.
LISTING_SECONDS = 30.0
_LONG_AGO = 3600
_NO_REPLY = Fault("passing", "its batch ended without it")


@dataclass(frozen=True, slots=True)
class Ending:
    """How a batch ended: with some lines `unanswered`, or with a `failure` of the whole.

    `cancelled` means by someone else, in the provider's console.
    """

    unanswered: Mapping[str, Fault] = field(default_factory=dict)
    failure: Fault | None = None
    cancelled: bool = False


class BatchEndpoint:
    """`on_call` is given each reply once it is stored. `leaving` cuts every wait short."""

    def __init__(
        self,
        endpoint: Endpoint,
        ledger: Ledger,
        retry_policy: RetryPolicy,
        leaving: StopSignal,
        on_call: Callable[[Batch, Call], None],
    ) -> None:
        self._endpoint, self._ledger, self._on_call = endpoint, ledger, on_call
        self._retry_policy, self._leaving = retry_policy, leaving
        self._reached = False
        self._first_sought: dict[str, float] = {}
        self._ruled_out: set[tuple[str, str]] = set()

    @cached_property
    def api(self) -> BatchApi:
        sdk = self._endpoint.client().sdk
        if self._endpoint.provider == "anthropic":
            from .anthropic import AnthropicBatches

            return AnthropicBatches(sdk)
        from .openai import OpenAIBatches

        return OpenAIBatches(sdk)

    def body(self, key: str, line: Line) -> Json:
        return self.api.line(key, *self._endpoint.wording(line.request, line.dialect))

    def submit(self, batch: Batch, bodies: Sequence[Json]) -> Ending | None:
        """Send a batch that the ledger has as prepared. None unless it surely was not taken."""

        def create() -> str | None:
            try:
                return self.api.create(batch, bodies)
            except Fault as fault:
                if fault.kind == "unreachable" or (
                    400 <= fault.status < 500 and fault.status != 408
                ):
                    raise
                return None  # it may have been accepted, so `check` looks for it

        try:
            marker = self._retried(lambda: self.api.prepare(batch, bodies))
            account = self._endpoint.account(batch.id)
            batch = self._ledger.update(
                batch, state="sent", marker=marker, account=account, sent=time.time()
            )
            self._ledger.flush()
            remote = self._retried(create) if batch.state == "sent" else None
        except Fault as fault:
            return self._untaken(batch, fault)
        if remote:
            self._ledger.update(batch, state="accepted", remote=remote, checked=time.time())
        return None

    def check(self, batch: Batch) -> Ending | None:
        """Ask the provider about a batch, and store its replies if it has ended."""
        if batch.state == "prepared":
            return self._untaken(batch, None)
        try:
            return self._retried(lambda: self._check(batch))
        except Fault as fault:
            if fault.kind == "passing" or (fault.kind == "unreachable" and self._reached):
                said = self._endpoint.said(fault)
                self._ledger.update(batch, note=f"the provider does not answer ({said})")
                return None
            if fault.status == 404:
                problem = f"The provider no longer has the batch {batch.remote}, or its results."
                raise self._undecided(batch, problem) from None
            raise ProviderRefused(str(self._endpoint.explain(fault, 1))) from None

    def _check(self, batch: Batch) -> Ending | None:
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
        self._ledger.update(batch, answered=remote.answered, checked=time.time(), note="")
        return None

    def _reconcile(self, batch: Batch) -> Ending | None:
        """Find out from the provider's list whether it took a batch that it never confirmed."""
        waited = time.monotonic() - self._first_sought.setdefault(batch.id, time.monotonic())
        known = {other.remote for other in self._ledger.own()}
        undecided = []
        for remote in self.api.candidates(batch):
            if remote.id in known or (batch.id, remote.id) in self._ruled_out:
                continue
            if self.api.marks or (remote.ended and self._holds(remote, batch)):
                return self._check(self._ledger.update(batch, state="accepted", remote=remote.id))
            if remote.ended:
                self._ruled_out.add((batch.id, remote.id))
            else:
                undecided.append(remote.id)
        note = "looking for a batch that the provider never confirmed"
        if undecided:
            note = f"only its results will show whether {' or '.join(undecided)} is this run's"
            if batch.cancelling:
                raise self._undecided(
                    batch,
                    f"The provider never confirmed a batch, and {note}, so it was not cancelled. "
                    "Cancel it in the provider's console if it is, or resume to wait for it.",
                )
        elif batch.account != self._endpoint.account(batch.id):
            raise self._undecided(
                batch,
                f"Whether the provider took a batch of {batch.calls:,} calls can't be told, so "
                "they were not sent again.",
            )
        elif waited >= LISTING_SECONDS + batch.size / 1e6 or time.time() - batch.sent > _LONG_AGO:
            return self._untaken(batch, Fault("passing", "its batch never arrived"))
        self._ledger.update(batch, note=note, checked=time.time())
        return None

    def _holds(self, remote: Remote, batch: Batch) -> bool:
        try:
            return {key for key, _ in self.api.results(remote)} == self._ledger.keys(batch)
        except Fault as fault:
            if fault.status != 404:
                raise
        raise self._undecided(
            batch,
            f"The results of {remote.id} are gone, so whether it is this run's can't be told.",
        )

    def _collect(self, batch: Batch, remote: Remote) -> Ending:
        if remote.failure:
            return self._untaken(batch, remote.failure)
        faults: dict[str, Fault] = {}
        for key, outcome in self.api.results(remote):
            if isinstance(outcome, Reply):
                self._keep(batch, remote, key, outcome)
            elif outcome.kind == "blocked":
                said = self._endpoint.said(outcome)
                blocked = Reply(said, "blocked", None, None)
                self._keep(batch, remote, key, blocked, billed=outcome.billed)
            else:
                faults[key] = outcome
                if outcome.billed:
                    self._keep(batch, remote, key, outcome.billed, usable=False)
        unanswered = dict.fromkeys(self._ledger.keys(batch), _NO_REPLY) | faults
        self._ledger.end(batch, taken=True)
        if remote.cancelled:
            return Ending(cancelled=bool(unanswered) and not batch.cancelling)
        return Ending(unanswered)

    def _keep(
        self,
        batch: Batch,
        remote: Remote,
        key: str,
        reply: Reply,
        *,
        usable: bool = True,
        billed: Reply | None = None,
    ) -> None:
        if (line := self._ledger.line(batch, key)) is None:
            return  # an earlier process stored it
        messages, sent = self._endpoint.wording(line.request, line.dialect)
        exchange = Exchange(
            messages, sent, reply, remote.seconds, attempts=1, broken=(billed,) if billed else ()
        )
        # A reply that broke off is paid for, so it is stored, but where no request finds it.
        place = key if usable else digest(key, secrets.token_hex())
        call = record(place, batch.engine, line.request, exchange, batch.price)
        if self._ledger.answer(batch, key, call := replace(call, batch=remote.id)):
            self._on_call(batch, call)

    def _untaken(self, batch: Batch, fault: Fault | None) -> Ending:
        unanswered = dict.fromkeys(self._ledger.keys(batch), fault) if fault else {}
        self._ledger.end(batch, taken=False)
        return Ending(unanswered, fault)

    def _undecided(self, batch: Batch, problem: str) -> ProviderRefused:
        if batch.account != self._endpoint.account(batch.id):
            problem += " It was sent with another key or address: resume with that one."
        return ProviderRefused(
            f"{problem} To give it up, at the risk of paying for its calls twice: "
            f"traitscope runs cancel {batch.run} --abandon"
        )

    def _retried(self, attempt: Callable[[], T]) -> T:
        reached = self._reached
        outcome = with_retries(attempt, self._retry_policy, self._leaving, reached=reached)
        self._reached = True
        return outcome
