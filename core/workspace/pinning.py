"""Holding a run to what it began with, so that resuming never mixes two experiments."""

from dataclasses import replace

from ..domain import EngineSpec, digest, engine_kind
from ..profiles.mapping import statistic
from ..runs.context import RunContext
from ..runs.executor import read_units
from ..runs.job import Job
from ..runs.kinds import load_spec
from ..runs.methods.own_methods import function_version, is_function
from ..runs.pins import CannotResume, Pins
from ..runs.run import Run
from .storage.database import Store
from .storage.pins import PinnedProfiles, StoredPins, method_of
from .storage.profiles import StoredProfiles
from .storage.runs import StoredRuns

_EMBEDDED = EngineSpec()
_WITHOUT_MODEL = "embedded-vocabulary"


def pin(db: Store, run: Run, job: Job, context: RunContext) -> None:
    """Record a new run's users, sets and methods. The process that works pins engines' versions."""
    pins = Pins(tuple(context.users), digest(list(job.units({}))), _named_sets(db, run))
    methods = {n: m.text for n, m in context.named.items() if n in run.settings.named_methods}
    StoredPins(db).put(run.id, replace(pins, methods=methods))


class PinnedRun:
    """A stored run, with a `context` that gives its job what was pinned."""

    def __init__(self, db: Store, runs: StoredRuns, run: Run, context: RunContext) -> None:
        self._db, self._runs, self._run, self.context = db, runs, run, context
        self._done = runs.lazy_units(run.id)
        self._pins = StoredPins(db).get(run.id)
        context.named = self._pins.named_methods()
        context.pinned_users = self._pins.users
        context.store = PinnedProfiles(db, run.settings.named_methods, self._pins)

    def check(self, job: Job) -> None:
        """Raise `CannotResume` if the job would not continue the experiment that the run began."""
        reason = self._obstacle(job)
        if not reason:
            return
        if self._done and not self._runs.get(self._run.id).summary:  # its process was killed
            summary = job.summarise(read_units(job, self._done)).to_json()
            self._runs.save(replace(self._run, summary=summary, done=len(self._done)))
        raise CannotResume(self._run, reason, self._command())

    def begin(self, job: Job, run: Run) -> Run:
        """Pin the versions that a checked job uses from here on, and store the claimed `run`."""
        with self._db.write():
            self._runs.save(run)
            self._pin_versions()
        self.context.on_dependency = self._pin_versions
        return run

    def _pin_versions(self) -> None:
        with self._db.write():
            self._pins = replace(self._pins, versions=self._pins.versions | self.context.versions)
            StoredPins(self._db).put(self._run.id, self._pins)

    def _command(self) -> str:
        """The run's command as it is spelt today, since defaults and names may have changed."""
        spec = load_spec(self._run.kind, self._run.spec)
        return spec.command(self.context.dataset if spec.uses_dataset() else None)

    def _obstacle(self, job: Job) -> str:
        if self._pins.obstacle:
            return self._pins.obstacle
        redrawn = self._pins.units not in ("", digest(list(job.units({}))))
        if redrawn or set(self._done) - set(job.units(read_units(job, self._done))):
            return "its settings no longer draw the same users"
        changes = self._changes(job)
        if not self._done:  # no result can be mixed, but other prompts would be paid for again
            paid_for = changes if self._run.usage["calls"] else {}
            free = (_EMBEDDED.name, statistic.NAME, *self._functions)
            changes = {name: change for name, change in paid_for.items() if name not in free}
        reasons = [self._change_text(name, then, now) for name, (then, now) in changes.items()]
        reasons += [
            f"the code of '{name}' was not recorded, and may have been edited since it began"
            for name in self._functions
            if self._done and name not in self._pins.versions
        ]
        return ", and ".join(reasons)

    @property
    def _functions(self) -> list[str]:
        """The run's Python methods and arms. A profile set's name can look like a function's."""
        names = dict.fromkeys(self._run.settings.code_names)
        return [name for name in names if is_function(name) and name not in self._pins.sets]

    def _change_text(self, name: str, then: str, now: str) -> str:
        if name == _EMBEDDED.name:
            return _embedded_change(then, now)
        if name == statistic.NAME:
            return f"it began on version {then} of {name}, and this is {now}"
        if name in self._functions:
            return f"the code of '{name}', or code that it uses, has changed since it began"
        what = f"the prompts for {name}" if engine_kind(name) else name
        return f"{what} have changed since it began"

    def _changes(self, job: Job) -> dict[str, tuple[str, str]]:
        """Each version that is not the pinned one: as it was, and as it is."""
        if not self._run.dataset:
            engines = []
        elif _EMBEDDED.name in self._pins.versions:
            engines = [*job.engines, _EMBEDDED]
        else:
            engines = list(job.engines)
        for engine in engines:
            self.context.engine(engine)
        for name in self._functions:
            if version := function_version(name):
                self.context.depends_on(name, version)
        if statistic.NAME in self._pins.versions:
            self.context.depends_on(statistic.NAME, str(statistic.VERSION))
        then = self._pins.versions
        now = self.context.versions
        return {
            name: (then[name], now[name]) for name in now if then.get(name, now[name]) != now[name]
        }


def _named_sets(db: Store, run: Run) -> dict[str, dict[str, str]]:
    store = StoredProfiles(db)
    names = [n for n in store.set_names(run.dataset) if method_of(n) in run.settings.named_methods]
    return {name: store.members(run.dataset, name) for name in names}


def _embedded_change(then: str, now: str) -> str:
    was, current = then.partition("/"), now.partition("/")
    if was[2] != current[2]:
        return f"it began on version {was[2]} of the embedded engine, and this is {current[2]}"
    if was[0] == _WITHOUT_MODEL:
        return "it began without the embedding model, which has since been fetched"
    return "it began with the embedding model, which can't be loaded until it is fetched again"
