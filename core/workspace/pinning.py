"""Pinning: recording what a run began with, so that resuming it never mixes two experiments.

A new run pins its users, profile sets and named methods. The process that executes it adds the
version of each engine and Python function that it uses. Every attempt is checked against these.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..domain import EngineSpec, digest, engine_kind
from ..profiles import is_function
from ..profiles.mapping import statistic
from ..runs.context import RunContext
from ..runs.executor import read_units
from ..runs.job import CohortJob, make_job
from ..runs.kinds import load_spec
from ..runs.methods.own_methods import function_version
from ..runs.pins import CannotResume, Pins
from ..runs.run import Run
from .storage.database import Store
from .storage.pins import PinnedProfiles, StoredPins, method_of
from .storage.profiles import StoredProfiles
from .storage.runs import StoredRuns

_EMBEDDED = EngineSpec()
_WITHOUT_MODEL = "embedded-vocabulary"


def pin(db: Store, run: Run, context: RunContext, units: Sequence[str]) -> None:
    """Record a new run's users, first units, profile sets and named methods."""
    used = run.settings.named_methods
    profiles = StoredProfiles(db)
    sets = {
        name: profiles.members(run.dataset, name)
        for name in profiles.set_names(run.dataset)
        if method_of(name) in used
    }
    methods = {name: method.text for name, method in context.named.items() if name in used}
    pins = Pins(users=tuple(context.users), units=digest(list(units)), sets=sets, methods=methods)
    StoredPins(db).put(run.id, pins)


class PinnedRun:
    """A stored run that is ready to be checked and executed.

    Its `job` is made from the stored spec, in a `context` that supplies the pinned users, profile
    sets and named methods in place of the workspace's current ones.
    """

    def __init__(self, db: Store, runs: StoredRuns, run: Run, context: RunContext) -> None:
        self._db = db
        self._runs = runs
        self._run = run
        self._done = runs.lazy_units(run.id)
        self._pins = StoredPins(db).get(run.id)
        context.named = self._pins.named_methods()
        context.pinned_users = self._pins.users
        context.store = PinnedProfiles(db, run.settings.named_methods, self._pins)
        self.context = context
        self._spec = load_spec(run.kind, run.spec)
        self.job = make_job(self._spec, context)

    def check(self) -> None:
        """Raise `CannotResume` if the job would not continue the experiment that the run began."""
        reason = self._obstacle()
        if not reason:
            return
        if self._done and not self._runs.get(self._run.id).summary:
            # Its process was killed before it summarised, and no later one will.
            summary = self.job.summarise(read_units(self.job, self._done)).to_json()
            self._runs.save(replace(self._run, summary=summary, done=len(self._done)))
        # The command is written anew, since defaults and flags may have changed.
        dataset = self.context.dataset if self._spec.uses_dataset() else None
        command = self._spec.command(dataset)
        if self._run.paid and isinstance(self.job, CohortJob) and self._is_drawn_anew(self.job):
            command += f" --cohort run:{self._run.id}"  # stored calls are of use for these alone
        raise CannotResume(self._run, reason, command)

    def _is_drawn_anew(self, job: CohortJob[Any, Any, Any]) -> bool:
        return "cohort" in type(self._spec).model_fields and job.draw() != list(job.cohort)

    def begin(self, claimed: Run) -> None:
        """Store the run as claimed, and pin every version that its job uses, now or later."""
        with self._db.write():
            self._runs.save(claimed)
            self._pin_versions()
        self.context.on_dependency = self._pin_versions

    def _pin_versions(self) -> None:
        with self._db.write():
            self._pins = replace(self._pins, versions=self._pins.versions | self.context.versions)
            StoredPins(self._db).put(self._run.id, self._pins)

    def _obstacle(self) -> str:
        """Say why the run can't be continued, or return '' if it can."""
        if self._pins.obstacle:
            return self._pins.obstacle
        if self._draws_other_users():
            return "its settings no longer draw the same users"
        reasons = [
            self._change_text(name, then, now)
            for name, (then, now) in self._changed_versions().items()
            if self._change_matters(name)
        ]
        reasons += [
            f"the code of '{name}' was not recorded, and may have been edited since it began"
            for name in self._functions
            if self._done and name not in self._pins.versions
        ]
        return ", and ".join(reasons)

    def _draws_other_users(self) -> bool:
        if self._pins.units not in ("", digest(list(self.job.units({})))):
            return True
        units = self.job.units(read_units(self.job, self._done))
        return not set(self._done).issubset(units)

    def _change_matters(self, name: str) -> bool:
        if self._done:
            return True
        # There is no result to mix with, but calls with changed prompts would be paid for again.
        free = (_EMBEDDED.name, statistic.NAME, *self._functions)
        return bool(self._run.usage["calls"]) and name not in free

    @property
    def _functions(self) -> list[str]:
        """The run's Python methods and arms. A profile set's name can look like a function's."""
        names = dict.fromkeys(self._run.settings.code_names)
        return [name for name in names if is_function(name) and name not in self._pins.sets]

    def _changed_versions(self) -> dict[str, tuple[str, str]]:
        """Return the pinned and the current version of each dependency that has changed."""
        pinned = self._pins.versions
        if self._run.dataset:
            for engine in self.job.engines:
                self.context.engine(engine)  # this makes the context note its version
            if _EMBEDDED.name in pinned:
                self.context.engine(_EMBEDDED)
        for name in self._functions:
            if version := function_version(name):
                self.context.depends_on(name, version)
        if statistic.NAME in pinned:
            self.context.depends_on(statistic.NAME, str(statistic.VERSION))
        return {
            name: (pinned[name], version)
            for name, version in self.context.versions.items()
            if name in pinned and pinned[name] != version
        }

    def _change_text(self, name: str, then: str, now: str) -> str:
        if name == _EMBEDDED.name:
            return _embedded_change_text(then, now)
        if name == statistic.NAME:
            return f"it began on version {then} of {name}, and this is {now}"
        if name in self._functions:
            return f"the code of '{name}', or code that it uses, has changed since it began"
        what = f"the prompts for {name}" if engine_kind(name) else name
        return f"{what} have changed since it began"


def _embedded_change_text(then: str, now: str) -> str:
    """Say how two identities of the embedded engine differ. Each is NAME/VERSION."""
    old_name, _, old_version = then.partition("/")
    _, _, version = now.partition("/")
    if old_version != version:
        return f"it began on version {old_version} of the embedded engine, and this is {version}"
    if old_name == _WITHOUT_MODEL:
        return "it began without the embedding model, which has since been fetched"
    return "it began with the embedding model, which can't be loaded until it is fetched again"
