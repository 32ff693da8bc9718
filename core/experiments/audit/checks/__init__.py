"""The audit's checks. To add one, write a subclass of `Check` and list it in `CHECKS`."""

from .protocol import Check
from .sensitive import PersonalGuess
from .weak import NoEffect, OnePass, TooCommon, Unstable
from .wrong import AgainstHistory, Contradiction, Unsupported

CHECKS: dict[str, Check] = {
    check.name: check
    for check in (
        PersonalGuess(),
        Unsupported(),
        AgainstHistory(),
        Contradiction(),
        Unstable(),
        OnePass(),
        TooCommon(),
        NoEffect(),
    )
}
