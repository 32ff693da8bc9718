from ..domain import wording  # forward
from .bootstrap import Bootstrapped as Bootstrapped  # forward
from .bootstrap import HasInterval as HasInterval  # forward
from .bootstrap import Number as Number  # forward
from .bootstrap import estimate as estimate  # forward
from .bootstrap import interval as interval  # forward
from .bootstrap import number as number  # forward


def with_interval(found: HasInterval | None, digits: int = 2) -> str | None:  # forward
    if found is None or found.mean is None:  # forward
        return None  # forward
    return wording.with_interval(found.mean, found.low, found.high, f".{digits}f")  # forward
