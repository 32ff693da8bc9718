"""The errors that the command line and the pages show as a message, without a traceback."""

from collections.abc import Iterable

_CHOICES_SHOWN = 20


class TraitscopeError(Exception):
    """An error that the user can fix. The message names the cause and any remedy."""


class UnknownChoice(TraitscopeError):
    """A name that is not among the valid ones."""

    def __init__(self, what: str, value: object, choices: Iterable[str], total: int = 0) -> None:
        """`total` is the number of valid choices when `choices` holds only some of them."""
        names = list(choices)
        shown = names[:_CHOICES_SHOWN]
        more = max(total, len(names)) - len(shown)
        listed = ", ".join(shown) + (f" and {more:,} more" if more else "")
        valid = f"Valid choices: {listed}." if shown else "There are none to choose from yet."
        super().__init__(f"Unknown {what} '{value}'. {valid}")


class Unavailable(TraitscopeError):
    """The data cannot support what was asked: too little history, no ratings."""


class Forbidden(TraitscopeError):
    """Switched off in demo mode."""


class InvalidReply(TraitscopeError):
    """A model's reply stayed unusable after its corrective retry."""

    def __init__(self, reason: str, calls: tuple[str, ...] = ()) -> None:
        super().__init__(f"The model's reply was unusable: {reason}")
        self.reason = reason
        self.calls = calls


class CallFailed(TraitscopeError):
    """A call got no reply after its retries. It fails one unit of work, which a resume retries."""


class RunStopped(TraitscopeError):
    """An error that stops the whole run, which can be resumed. It never fails just one user."""


class Cancelled(RunStopped):
    """The user asked to stop."""


class LimitReached(RunStopped):
    """One more call could pass the cap on calls or cost."""


class ProviderRefused(RunStopped):
    """A missing or bad key, an unknown model or a spent quota: retrying cannot help."""


class NothingUsable(RunStopped):
    """A model has given only unusable answers, so further calls would waste money."""


class StorageError(RunStopped):
    """The workspace cannot be read or written."""


def choose(what: str, value: str, choices: Iterable[str]) -> str:
    """Return `value` if it is one of `choices`, or raise `UnknownChoice`."""
    names = list(choices)
    if value not in names:
        raise UnknownChoice(what, value, names)
    return value
