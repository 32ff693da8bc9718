"""Doing a job's units, in whichever process has the job.

`workspace/execution.py` builds on this to do a stored run, with progress, caps and cancelling.
"""

import gc
import logging
from collections.abc import Mapping

from ..domain import Json, RunStopped, TraitscopeError
from ..domain.lazy import LazyMapping
from .job import Job, Summary, Unit

_log = logging.getLogger(__name__)


def run_in_memory(job: Job[Unit, Summary]) -> tuple[dict[str, Unit], Summary]:
    """Do a free job without storing anything, as for a preview. Return its units and summary."""
    done: dict[str, Unit] = {}
    while pending := [unit for unit in job.units(done) if unit not in done]:
        done |= {unit: job.work(unit) for unit in pending}
    return done, job.summarise(done)


def read_units(job: Job[Unit, Summary], stored: Mapping[str, Json]) -> Mapping[str, Unit]:
    """View stored units as the job's typed results. Each is parsed when it is looked up."""
    return LazyMapping(stored, lambda name: job.unit_model.model_validate(stored[name]))


def try_unit(job: Job[Unit, Summary], unit: str) -> Unit | str:
    """Do one unit, and return its result or a message that says why it failed.

    Only an error that must stop the whole run is raised.
    """
    try:
        return job.work(unit)
    except RunStopped:
        raise
    except TraitscopeError as error:
        return str(error)
    except Exception as error:
        _log.exception("Unit %s failed", unit)
        return f"{type(error).__name__}: {error}"


def collect_garbage_seldom() -> None:
    """Make Python's garbage collector run less often, or it keeps rescanning an engine's caches.

    The setting is global, so call this only in a process that Traitscope itself started.
    """
    gc.set_threshold(100_000, 20, 100)
