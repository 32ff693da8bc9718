"""Retrying failed requests with exponential backoff, and stopping every wait at once."""

import math
import os
import random
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import TypeVar

import tenacity

from ..domain import RunStopped, TraitscopeError
from .providers.faults import Fault

T = TypeVar("T")

_UNREACHABLE_ATTEMPTS = 3


def _timeout() -> float:
    text = os.environ.get("TRAITSCOPE_TIMEOUT") or "300"
    if not text.replace(".", "", 1).isdecimal() or not float(text):
        raise TraitscopeError(f"TRAITSCOPE_TIMEOUT must be a number of seconds, not '{text}'.")
    return float(text)


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    """How often and how long to retry a request. Times are in seconds.

    Waits double from `first_wait`. A server whose Retry-After asks for more than `longest_wait`
    stops the run instead. `grace` is how long a stopped run waits for replies that are already paid
    for: by default, until they arrive.
    """

    attempts: int = 6
    first_wait: float = 0.5
    longest_wait: float = 600.0
    timeout: float = field(default_factory=_timeout)
    grace: float = math.inf


class StopSignal:
    """A signal that tells all of a session's threads that it has stopped, and why.

    `under_way` counts the requests in flight, and `abandoned` those whose replies were not awaited.
    """

    def __init__(self) -> None:
        self._event = threading.Event()
        self._reason: RunStopped | None = None
        self._since = 0.0
        self._giving_up = False
        self._lock = threading.Lock()
        self.under_way = 0
        self.abandoned = 0

    def set(self, reason: RunStopped) -> None:
        """Stop, and wake every sleeping thread. The first reason given is the one kept."""
        if self._reason is None:
            self._since = time.monotonic()
            self._reason = reason
        self._event.set()

    @property
    def stopped(self) -> bool:
        """Whether the signal has been set."""
        return self._reason is not None

    def give_up(self) -> None:
        """After a stop, wait no longer for the work that is under way."""
        self._giving_up = True

    def check(self) -> None:
        """Raise the reason for stopping, if there is one."""
        if self._reason is not None:
            raise type(self._reason)(*self._reason.args)

    def sleep(self, seconds: float) -> None:
        """Sleep, but wake and raise as soon as the signal is set."""
        self._event.wait(seconds)
        self.check()

    def run_with_grace(self, work: Callable[[], T], grace: float) -> T:
        """Do `work`, but abandon it `grace` seconds after a stop, or on `give_up`.

        A blocked socket cannot be interrupted, so it gets a thread that the process can abandon.
        """
        self.check()
        outcome: Future[T] = Future()

        def run() -> None:
            try:
                outcome.set_result(work())
            except BaseException as error:
                outcome.set_exception(error)

        with self._lock:
            self.under_way += 1
        try:
            threading.Thread(target=run, daemon=True).start()
            while not wait([outcome], timeout=0.25).done:
                if self.stopped and (self._giving_up or time.monotonic() - self._since > grace):
                    self.check()
        finally:
            with self._lock:
                self.under_way -= 1
                if not outcome.done():
                    self.abandoned += 1
        return outcome.result()


def with_retries(
    attempt: Callable[[], T], retry_policy: RetryPolicy, stop: StopSignal, *, reached: bool
) -> T:
    """Call `attempt` until it succeeds, retrying only temporary faults.

    The last fault is raised when the policy gives up. A server that was never `reached` gets fewer
    attempts, since it is more likely not running than restarting.
    """

    def worth_another(state: tenacity.RetryCallState) -> bool:
        fault = _fault(state)
        if fault is None or (fault.wait or 0) > retry_policy.longest_wait:
            return False
        if fault.kind == "unreachable":
            return reached or state.attempt_number < _UNREACHABLE_ATTEMPTS
        return fault.kind == "temporary"

    def pause(state: tenacity.RetryCallState) -> float:
        backoff = retry_policy.first_wait * 2 ** (state.attempt_number - 1)
        fault = _fault(state)
        if fault and fault.wait is not None:
            return fault.wait + backoff * random.uniform(0, 0.5)
        return float(backoff * random.uniform(0.75, 1.25))

    retrying = tenacity.Retrying(
        retry=worth_another,
        wait=pause,
        stop=tenacity.stop_after_attempt(retry_policy.attempts),
        sleep=stop.sleep,
        reraise=True,
    )
    return retrying(stop.run_with_grace, attempt, retry_policy.grace)


def _fault(state: tenacity.RetryCallState) -> Fault | None:
    error = state.outcome.exception() if state.outcome else None
    return error if isinstance(error, Fault) else None
