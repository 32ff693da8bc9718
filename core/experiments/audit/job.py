"""The job of an audit, which checks the traits of each user's profile."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from operator import call
from typing import Any

from ...domain import (
    EngineSpec,
    Event,
    InvalidReply,
    LimitReached,
    Policy,
    Profile,
    Trait,
    TraitscopeError,
    Workload,
)
from ...domain.wording import count
from ...engines import Judge
from ...llm.dry_run import DryRunSession
from ...profiles import AUDITED, METHODS, Method, Profiler
from ...profiles.forecast import PlannedCalls, StageKeys, forecast, policy_calls
from ...runs.context import RunContext
from ...runs.job import CohortJob
from ...tasks import available_tasks, require_task
from .checks import CHECKS
from .checks.protocol import Evidence, Scope
from .claims import ClaimReader
from .judge import judged, opinion_of
from .results import AuditSummary, AuditUnit, CheckedTrait
from .spec import AuditSpec
from .summary import summarise

_TRAITLESS = ("none", "recent")
_HISTORIES_MEASURED = 40


class AuditJob(CohortJob[AuditSpec, AuditUnit, AuditSummary]):
    """Builds each user's profile and policies, rebuilds them with other seeds, and checks them."""

    unit_model = AuditUnit

    def __init__(self, spec: AuditSpec, context: RunContext) -> None:
        self._method = context.method(spec.method)
        tasks = spec.tasks or available_tasks(context.dataset) or ("ranking",)
        super().__init__(spec, context, tasks=tasks)
        if self._method.source in _TRAITLESS:
            raise TraitscopeError(f"The method '{spec.method}' writes no traits to audit.")
        for task in self.tasks:
            require_task(self.dataset, task, scored=False)
        if spec.judge and spec.judge not in self.engines:
            self.engines.append(spec.judge)
        self._source = self._method.source  # empty for an imported set
        self._profiler = self._builder(0)
        seeds = spec.seeds if self._source else 0
        self._reseeded = [self._builder(n) for n in range(1, seeds + 1)]
        self._reader = ClaimReader(context.reader)
        self._judge = spec.judge and Judge(self.dataset, context.session.model(spec.judge))
        if self._judge:
            context.depends_on("the judge's prompts", self._judge.version)

    @staticmethod
    def accepts(method: Method) -> bool:
        return method.kind not in ("reference", "python")

    def draw(self) -> list[str]:
        """Draw the cohort. Of an imported set, only its own users can be audited."""
        drawn = super().draw()
        if self._method.kind != "imported":
            return drawn
        return [user for user in drawn if user in self.preferred_users]

    @property
    def title(self) -> str:
        return f"Audit of {count(len(self.cohort), 'profile')}"

    def work(self, unit: str) -> AuditUnit:
        try:
            profile = self._profiler.profile(unit, self._method)
        except InvalidReply as error:
            return AuditUnit(user=unit, invalid=1, unbuilt=error.reason, calls=tuple(error.calls))
        in_parallel = self._profiler.engine.map
        judge = self._judge
        parts: list[Callable[[], Any]] = [
            lambda: in_parallel(lambda task: self._policy(profile, task), self.tasks),
            lambda: in_parallel(lambda other: self._rebuilt(other, unit), self._reseeded),
            lambda: judge and opinion_of(judge, profile, self._history(unit)),
        ]
        policies, attempts, opinion = in_parallel(call, parts)
        rebuilt = [made for made in attempts if made]
        rewritten = self._rewritten(profile)
        evidence = Evidence(profile, self.dataset, self._reader, policies, rebuilt, rewritten)
        unusable = len(profile.invalid) + sum(policy.invalid for policy in policies)
        traits = check_profile(evidence)
        judgement = None
        if judge:
            traits, judgement = judged(judge, opinion, traits)
            unusable += bool(judgement and judgement.unusable)
        return AuditUnit(
            user=unit,
            profile=profile.id,
            engine=profile.engine,
            profiles=(profile.id, *(made.id for made in rebuilt)),
            policies=tuple(policy.id for policy in policies if self._source == "apg"),
            invalid=unusable + attempts.count(None),
            traits=tuple(traits),
            judgement=judgement,
        )

    def summarise(self, done: Mapping[str, AuditUnit]) -> AuditSummary:
        units = [done[user] for user in self.cohort if user in done]
        scope = Scope(
            profiles=sum(unit.unbuilt is None for unit in units),
            passes=self._profiler.settings.passes if self._source == "apg" else 0,
            seeds=len(self._reseeded),
        )
        engine = self._profiler.engine.name
        judge = self.spec.judge.name if self.spec.judge else ""
        summary = summarise(units, scope, self._reader, engine, self.spec.method, judge)
        if not units:
            return summary
        tested = self.tested([unit.user for unit in units])
        verdict = f"{summary.verdict} {tested.sentence}"
        return summary.model_copy(update={"cohort": tested, "verdict": verdict})

    def workloads(self, done: Mapping[str, AuditUnit]) -> Sequence[Workload]:
        spec = self.spec
        users = self.remaining(done)
        settings = self._profiler.settings
        method = AUDITED if spec.method == AUDITED else self._source or spec.method
        loads = self._profiler.workloads(spec.engine, users, [method], self.tasks)
        for other in self._reseeded:
            loads += other.workloads(spec.engine, users, [self._source], [])
        if spec.engine.paid and self._source != "apg":
            keys = StageKeys.of(METHODS["apg"], settings)
            planned: list[PlannedCalls] = []
            for user in users:
                profile = self._profiler.stored_profile(user, method)
                planned += policy_calls(keys, user, profile, self.tasks, stored=())
            loads += forecast(spec.engine, self.dataset, {spec.method: planned})
        loads = [replace(load, methods=(spec.method,)) for load in loads]
        if self._judge and (unjudged := self._unjudged(users, self._judge.spec)):
            histories = [self._history(user) for user in unjudged[:_HISTORIES_MEASURED]]
            loads += [self._judge.workload(len(unjudged), settings.max_traits, histories)]
        return loads

    def _builder(self, reseeded_by: int) -> Profiler:
        settings = self.spec.profile
        settings = settings.model_copy(update={"seed": settings.seed + reseeded_by})
        return self.context.profiler(self.spec.engine, settings).for_method(self._method)

    def _unjudged(self, users: Sequence[str], engine: EngineSpec) -> list[str]:
        """The users on whose profile no stored call has the judge's answer."""
        session = self.context.session
        rehearsal = DryRunSession(session.log, asks_again=session.asks_again)
        judge = Judge(self.dataset, rehearsal.model(engine))

        def answered(user: str) -> bool:
            profile = self._profiler.stored_profile(user, self._method)
            if profile is None or (profile.invalid and session.asks_again):  # it will be built
                return False
            try:
                with suppress(InvalidReply):
                    judge.check(profile, self._history(user))
            except LimitReached:
                return False
            return True

        return [user for user in users if not answered(user)]

    def _history(self, user: str) -> Sequence[Event]:
        """All of the user's training events, without whatever the settings hide from a model."""
        events = len(self.dataset.history(user).train)
        whole = self.spec.profile.model_copy(update={"window": events})
        return Profiler(self.dataset, self._profiler.engine, whole).window(user)

    def _policy(self, profile: Profile, task: str) -> Policy:
        if self._source == "apg":
            return self._profiler.policy(profile, task)
        # This policy is not stored, or it would guide the method's agent in later evaluations.
        engine = self._profiler.engine
        settings = self._profiler.settings
        apart = Profiler(
            self.dataset,
            engine,
            settings,
            documents=self.context.documents,
            depends_on=self.context.depends_on,
        )
        return apart.policy(profile, task)

    def _rewritten(self, profile: Profile) -> list[str]:
        """List the traits that a reviewer has changed or added."""
        first = profile
        while first.parent and (parent := self.context.store.find(first.parent)):
            first = parent
        return [trait.id for trait in profile.traits if trait not in first.traits]

    def _rebuilt(self, profiler: Profiler, user: str) -> Profile | None:
        try:
            return profiler.profile(user, self._source)
        except InvalidReply:
            return None


def check_profile(evidence: Evidence) -> list[CheckedTrait]:
    """Run the checks that need no other user's profile on each trait of a profile."""
    return [
        CheckedTrait(
            trait=trait.id,
            text=trait.text,
            influence=_influence(trait, evidence.policies),
            flags=[flag for c in CHECKS.values() if (flag := c.in_profile(trait, evidence))],
            unchecked=evidence.reader.doubt(evidence.reader.claim(trait.text)),
        )
        for trait in evidence.profile.traits
    ]


def _influence(trait: Trait, policies: Sequence[Policy]) -> float | None:
    """Measure how far negating the trait moves a step, from 0 to 1.

    For each task it takes the largest effect beyond the placebo's, and then averages the tasks.
    """
    moves = [
        max([0.0, *(c.effect - c.placebo for c in policy.attributions if c.trait == trait.id)])
        for policy in policies
    ]
    return round(sum(moves) / len(moves), 4) if moves else None
