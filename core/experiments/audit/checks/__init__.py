"""The audit's checks. To add one, write a `Check` in a module here and list it in `CHECKS`."""

from . import common, conflict, history, no_effect, one_pass, sensitive, unstable, unsupported
from .protocol import Check

CHECKS: dict[str, Check] = {
    check.name: check
    for check in (
        sensitive.PersonalGuess(),
        unsupported.Unsupported(),
        history.AgainstHistory(),
        conflict.Contradiction(),
        unstable.Unstable(),
        one_pass.OnePass(),
        common.TooCommon(),
        no_effect.NoEffect(),
    )
}
