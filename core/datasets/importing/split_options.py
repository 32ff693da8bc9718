"""How many users each way of splitting would leave to test, worked out before an import."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..formats.table import SourceTable
from ..report import ImportReport
from ..split import Split
from ..values.times import EARLIEST_DATE
from .histories import Arrangement, ordered
from .importer import plan_for
from .loading import clean_into
from .options import ImportOptions
from .splitting import Events, held_out_marks, repeats_training
from .staging import Staging


@dataclass(frozen=True)
class SplitOptions:
    """The users who could be tested under each split, out of all the `users`.

    `own` is the log's own split, if it has one. `firsts` and `lasts` are when each user met their
    first item and their last new one, and `times` is when each tenth of the events had happened.
    """

    users: int
    by_user: int
    own: Split | None
    by_own: int
    firsts: np.ndarray
    lasts: np.ndarray
    times: np.ndarray

    def by_date(self, split: Split) -> int:
        """Count the users who have an event before a date, and a new item from then on."""
        return int(np.count_nonzero((self.firsts < split.start) & (self.lasts >= split.start)))


def split_options(tables: list[SourceTable], options: ImportOptions) -> SplitOptions:
    """Read the whole log, and count. Any minimum of events, and any sample, is left aside."""
    plan = plan_for(tables, replace(options, split=""))
    report = ImportReport()
    with TemporaryDirectory() as folder, Staging(Path(folder)) as staging:
        clean_into(staging, replace(plan, items=[]), options, report, lambda share, words: None)
        staging.finish()
        histories = ordered(staging, Arrangement(split=plan.split))
    events = histories.events
    n_items = len(histories.items)
    own = None if plan.split.rule == "user" else plan.split
    by_own = _testable(events, own, n_items) if own else 0

    pairs = events["user"].astype(np.int64) * n_items + events["item"]
    news = np.sort(np.unique(pairs, return_index=True)[1])
    starts = np.flatnonzero(np.diff(events["user"][news], prepend=-1))
    times = events["time"][news]
    dated = times[times >= EARLIEST_DATE]
    return SplitOptions(
        users=len(starts),
        by_user=int(np.count_nonzero(np.diff(starts, append=len(news)) > 1)),
        own=own,
        by_own=by_own,
        firsts=np.fmin.reduceat(times, starts),
        lasts=np.fmax.reduceat(times, starts),
        times=np.quantile(dated, np.linspace(0, 1, 11)) if len(dated) else dated,
    )


def _testable(events: Events, split: Split, n_items: int) -> int:
    held_out = events["held_out"] = held_out_marks(events, split, ImportReport())
    new = held_out & ~repeats_training(events, n_items)
    return len(np.intersect1d(events["user"][new], events["user"][~held_out]))
