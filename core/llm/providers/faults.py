"""Classifying a failed request by what can be done about it, from its status and message."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from types import ModuleType
from typing import Any, Literal

from ...domain.retry_after import retry_after
from .protocol import Reply

FaultKind = Literal[
    "temporary",
    "unreachable",
    "key",
    "quota",
    "account",
    "workspace",
    "model",
    "address",
    "rejected",
    "blocked",
]
"""A `temporary` fault or an `unreachable` server is retried. `rejected` (a bad request) and
`blocked` (by moderation) concern one request. The others name what the user must fix."""

_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|spend_limit|billing_hard_limit"
    r"|api usage limits",
    re.IGNORECASE,
)
# Gemini says this of a minute's quota too, and then names a time to retry.
_SOME_QUOTA = re.compile(r"exceeded your current quota", re.IGNORECASE)
_DAILY = re.compile(r"PerDay")
_RETRY_IN = re.compile(r"(?:retry in |retryDelay\W+)(\d+(?:\.\d+)?)(m?s)\b", re.IGNORECASE)
_PASSING = re.compile(r"in_flight_budget|compil\w+ rate.limit|rate.limit.{0,40}compil", re.I)
_ACCOUNT_CODES = re.compile(r"organization_on_hold|inference_geo_required")
_MODERATED = re.compile(r"moderat|flagged|'raw':", re.IGNORECASE)
# Azure's two codes for a prompt that its filter blocked, and OpenAI's words for the same.
_FILTERED = re.compile(r"content_filter|ResponsibleAIPolicyViolation|prompt was flagged")
_WORKSPACE = re.compile(r"anthropic-workspace-id", re.IGNORECASE)
_BAD_KEY = re.compile(r"(invalid|incorrect)[_ ]api[_ ]key|api key not valid", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|not a valid model|(unknown|invalid|no such) model|unsupported model\b(?! \w)"
    r"|model not exist|supported (api )?model names|DeploymentNotFound"
    r"|model \S+ (was |is )?(not found|does not exist|no longer|(has been )?retired)",
    re.IGNORECASE,
)


class Fault(Exception):
    """One failed attempt at a request.

    `detail` is the server's whole complaint, and may quote a key. `wait` is the seconds that the
    server asks for before a retry. `billed` is a reply that broke off after tokens were spent on
    it. `status` is the HTTP status, or 0.
    """

    def __init__(
        self,
        kind: FaultKind,
        message: str,
        detail: str = "",
        wait: float | None = None,
        billed: Reply | None = None,
        status: int = 0,
    ):
        super().__init__(message)
        self.kind = kind
        self.detail = detail or message
        self.wait = wait
        self.billed = billed
        self.status = status


@contextmanager
def faults_of(sdk: ModuleType) -> Iterator[None]:
    """Turn an SDK's errors into `Fault`s. Both SDKs use the same names for their errors."""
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
        raise Fault(
            "temporary", "it timed out" if timed_out else "the connection dropped"
        ) from None
    except (sdk.APIError, ValueError):
        raise Fault("temporary", "the server's answer was garbled") from None


def status_fault(status: int, body: Any, headers: Mapping[str, str]) -> Fault:
    """Make the `Fault` for an HTTP error response."""
    detail = str(body)
    message = f"HTTP {status}: {_complaint(body)}".removesuffix(": ")
    wait = retry_after(headers)
    if wait is None and (named := _RETRY_IN.search(detail)):
        wait = float(named[1])
        if named[2] == "ms":
            wait /= 1000
    return Fault(_kind(status, detail, wait), message, detail, wait, status=status)


def _kind(status: int, detail: str, wait: float | None) -> FaultKind:
    if status == 400 and _FILTERED.search(detail):
        return "blocked"
    if status in (400, 401, 403, 404) and _WORKSPACE.search(detail):
        return "workspace"
    if _ACCOUNT_CODES.search(detail):
        return "account"
    if _PASSING.search(detail):
        return "temporary"
    if status == 402 or _QUOTA.search(detail):
        return "quota"
    if _SOME_QUOTA.search(detail) and (wait is None or _DAILY.search(detail)):
        return "quota"
    if "request too large" in detail.lower():  # a 429, but no wait would let it through
        return "rejected"
    if status in (408, 409, 429, 499) or (status >= 500 and status != 501):
        return "temporary"
    if _NO_MODEL.search(detail):
        return "model"
    if status == 403 and _MODERATED.search(detail) and not _BAD_KEY.search(detail):
        return "blocked"
    if status in (401, 403) or _BAD_KEY.search(detail):
        return "key"
    if status == 404 and "model" in detail.lower().replace("/models", ""):
        return "model"
    return "address" if status in (404, 405) or status < 400 else "rejected"


def _complaint(body: Any) -> str:
    """Extract an error's message, with any cause that a router passes on from upstream."""
    cause = ""
    if isinstance(body, list) and body:
        body = body[0]
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        if isinstance(extra := body.get("metadata"), dict):
            cause = extra.get("raw") or extra.get("reasons") or ""
        body = inner
    text = str(body or "")
    if cause:
        text += f": {cause}"
    text = " ".join(text.split())
    return "a web page" if text.startswith("<") else text
