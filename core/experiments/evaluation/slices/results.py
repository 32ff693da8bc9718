"""A score, broken down. It is worked out from a run's units when asked for, and is not stored."""

from ....domain import Result
from ....runs.scoring.results import Entrant


class Slice(Result):
    """The score within one slice, with its 95% interval, and the score outside it.

    `whom` names the slice in a sentence. `p` is corrected for all the slices that were looked at.
    """

    by: str
    name: str
    whom: str
    users: tuple[str, ...]
    mean: float
    low: float
    high: float
    rest: float
    p: float
    real: bool
    worse: bool


class Breakdown(Entrant):
    """`slices` has those that really differ first. `notes` say what could not be looked at."""

    metric: str
    mean: float
    users: int
    slices: list[Slice]
    notes: list[str]

    @property
    def real(self) -> list[Slice]:
        return [one for one in self.slices if one.real]
