"""Failed attempts, told apart by what can be done about them."""

import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from types import ModuleType
from typing import Any, Literal

Kind = Literal["passing", "unreachable", "key", "quota", "model", "address", "rejected"]

_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|spend_limit|billing_hard_limit"
    r"|exceeded your current quota|api usage limits",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"(invalid|incorrect)[_ ]api[_ ]key|api key not valid", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|not a valid model|(unknown|invalid) model|model not exist"
    r"|model \S+ (was )?(not found|does not exist)",
    re.IGNORECASE,
)


class Fault(Exception):
    """One failed attempt. `detail` is the server's whole complaint, and may quote a key."""

    def __init__(self, kind: Kind, message: str, detail: str = "", wait: float | None = None):
        super().__init__(message)
        self.kind = kind
        self.detail = detail or message
        self.wait = wait


@contextmanager
def faults_of(sdk: ModuleType) -> Iterator[None]:
    """Turn an SDK's errors into `Fault`s. Both SDKs name theirs alike."""
    import httpx2

    try:
        yield
    except sdk.APIStatusError as error:
        raise status_fault(error.status_code, error.body, error.response.headers) from None
    except sdk.APIConnectionError as error:
        cause = error.__cause__
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            raise Fault("unreachable", str(cause) or "no connection") from None
        timed_out = isinstance(error, sdk.APITimeoutError)
        raise Fault("passing", "it timed out" if timed_out else "the connection dropped") from None
    except (sdk.APIError, ValueError):
        raise Fault("passing", "the server's answer was garbled") from None


def status_fault(status: int, body: Any, headers: Mapping[str, str]) -> Fault:
    detail = str(body)
    message = f"HTTP {status}: {_complaint(body)}".removesuffix(": ")
    return Fault(_kind(status, detail), message, detail, _retry_after(headers))


def _kind(status: int, detail: str) -> Kind:
    if status == 402 or _QUOTA.search(detail):
        return "quota"
    if status in (408, 409, 429, 499) or (status >= 500 and status != 501):
        return "passing"
    if _NO_MODEL.search(detail):
        return "model"
    if status in (401, 403) or _BAD_KEY.search(detail):
        return "key"
    if status == 404 and "model" in detail.lower().replace("/models", ""):
        return "model"
    return "address" if status in (404, 405) or status < 400 else "rejected"


def _complaint(body: Any) -> str:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    text = " ".join(str(body or "").split())
    return "a web page" if text.startswith("<") else text


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from a header in milliseconds, in seconds or as a date."""
    try:
        if milliseconds := headers.get("retry-after-ms"):
            seconds = float(milliseconds) / 1000
        elif (text := headers.get("retry-after", ""))[:1].isalpha():
            seconds = parsedate_to_datetime(text).timestamp() - time.time()
        else:
            seconds = float(text)
    except ValueError:
        return None
    return max(0.0, seconds) if math.isfinite(seconds) else None
