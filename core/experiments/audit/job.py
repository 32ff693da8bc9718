"""Auditing a cohort as a run, so that it can be watched, capped, resumed and handed over."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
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
    choose,
)
from ...engines import Judge
from ...llm.rehearsal import Rehearsal
from ...profiles import AUDITED, METHODS, Profiler
from ...profiles.forecast import Need, forecast, policy_needs
from ...profiles.named.profiler import Variant
from ...profiles.recipe import Recipe
from ...runs.cohort import Population
from ...runs.context import RunContext
from ...runs.methods.own_methods import SetStore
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


class AuditJob:
    unit_model = AuditUnit

    def __init__(self, spec: AuditSpec, context: RunContext) -> None:
        self.spec, self.dataset = spec, context.dataset
        self.engines = list(dict.fromkeys(filter(None, (spec.engine, spec.judge))))
        self._context, self._named = context, context.named.get(spec.method)
        choose("method", spec.method, context.profiler(spec.engine, spec.profile).methods())
        self._method = self._named.based_on if self._named else spec.method
        if self._method in _TRAITLESS:
            raise TraitscopeError(f"The method '{spec.method}' writes no traits to audit.")
        self._profiler = self._builder(0)
        self._tasks = spec.tasks or available_tasks(self.dataset) or ("ranking",)
        for task in self._tasks:
            require_task(self.dataset, task, scored=False)
        built_in = METHODS.get(self._method)
        self._source = built_in.source if built_in else ""
        self._reseeded = [self._builder(n) for n in range(1, spec.seeds + 1) if built_in]
        self._cohort = context.cohort(lambda: self._draw(context))
        self._reader = ClaimReader(context.reader)
        self._judge = spec.judge and Judge(self.dataset, context.session.model(spec.judge))
        if self._judge:
            context.depends_on("the judge's prompts", self._judge.version)

    @property
    def title(self) -> str:
        return f"Audit of {len(self._cohort):,} profile{'s' * (len(self._cohort) != 1)}"

    def units(self, done: Mapping[str, AuditUnit]) -> Sequence[str]:
        return self._cohort

    def work(self, unit: str) -> AuditUnit:
        try:
            profile = self._profiler.profile(unit, self._method)
        except InvalidReply as error:
            return AuditUnit(user=unit, invalid=1, unbuilt=error.reason, calls=tuple(error.calls))
        side_by_side, judge = self._profiler.engine.map, self._judge
        parts: list[Callable[[], Any]] = [
            lambda: side_by_side(lambda task: self._policy(profile, task), self._tasks),
            lambda: side_by_side(lambda other: self._rebuilt(other, unit), self._reseeded),
            lambda: judge and opinion_of(judge, profile, self._history(unit)),
        ]
        policies, attempts, opinion = side_by_side(call, parts)
        rebuilt = [made for made in attempts if made]
        rewritten = self._rewritten(profile)
        evidence = Evidence(profile, self.dataset, self._reader, policies, rebuilt, rewritten)
        unusable = len(profile.invalid) + sum(policy.invalid for policy in policies)
        traits, judgement = check_profile(evidence), None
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
        units = [done[user] for user in self._cohort if user in done]
        scope = Scope(
            profiles=sum(unit.unbuilt is None for unit in units),
            passes=self._profiler.settings.passes if self._source == "apg" else 0,
            seeds=len(self._reseeded),
        )
        engine, judge = self._profiler.engine.name, self.spec.judge.name if self.spec.judge else ""
        summary = summarise(units, scope, self._reader, engine, self.spec.method, judge)
        if not units:
            return summary
        first = () if self._source else (self.spec.method,)
        tested = self._population.tested([unit.user for unit in units], first)
        verdict = f"{summary.verdict} {tested.sentence}"
        return summary.model_copy(update={"cohort": tested, "verdict": verdict})

    def workloads(self, done: Mapping[str, AuditUnit]) -> Sequence[Workload]:
        spec, users = self.spec, [user for user in self._cohort if user not in done]
        settings = self._profiler.settings
        method = AUDITED if spec.method == AUDITED else self._source or spec.method
        loads = self._profiler.workloads(spec.engine, users, [method], self._tasks)
        for other in self._reseeded:
            loads += other.workloads(spec.engine, users, [self._source], [])
        if spec.engine.paid and self._source != "apg":
            recipe = Recipe.of("apg", settings, spec.engine)
            needs: list[Need] = []
            for user in users:
                profile = self._profiler.stored_profile(user, method)
                needs += policy_needs(recipe, user, profile, self._tasks, stored=())
            loads += forecast(spec.engine, self.dataset, {spec.method: needs})
        loads = [replace(load, methods=(spec.method,)) for load in loads]
        if self._judge and (unjudged := self._unjudged(users, self._judge.spec)):
            histories = [self._history(user) for user in unjudged[:_HISTORIES_MEASURED]]
            loads += [self._judge.workload(len(unjudged), settings.max_traits, histories)]
        return loads

    def _builder(self, reseeded_by: int) -> Profiler:
        settings = self.spec.profile
        settings = settings.model_copy(update={"seed": settings.seed + reseeded_by})
        profiler = self._context.profiler(self.spec.engine, settings)
        return Variant(profiler, self._named) if self._named else profiler

    def _unjudged(self, users: Sequence[str], engine: EngineSpec) -> list[str]:
        """The users on whose profile no stored call has the judge's answer."""
        session = self._context.session
        rehearsal = Rehearsal(session.log, asks_again=session.asks_again)
        judge = Judge(self.dataset, rehearsal.model(engine))

        def answered(user: str) -> bool:
            profile = self._profiler.stored_profile(user, self._method)
            if profile is None or (profile.invalid and session.asks_again):  # it will be built
                return False
            try:
                with suppress(InvalidReply):
                    judge.check(profile.traits, self._history(user))
            except LimitReached:
                return False
            return True

        return [user for user in users if not answered(user)]

    def _history(self, user: str) -> Sequence[Event]:
        """All of the user's training events, without whatever the settings hide from a model."""
        events = len(self.dataset.history(user).train)
        whole = self.spec.profile.model_copy(update={"window": events})
        return Profiler(self.dataset, self._profiler.engine, whole).window(user)

    @cached_property
    def _population(self) -> Population:
        return Population.of(self.dataset, self.spec.cohort, self.spec.profile.seed)

    def _draw(self, context: RunContext) -> list[str]:
        spec, population = self.spec, self._population
        if self._source or not isinstance(context.store, SetStore):
            return population.draw(spec.users)
        members = context.store.members(self.dataset.fingerprint, spec.method)
        drawn = population.draw(spec.users, first=members)
        return [user for user in drawn if user in members]

    def _policy(self, profile: Profile, task: str) -> Policy:
        if self._source == "apg":
            return self._profiler.policy(profile, task)
        # Stored, a policy would start to guide this method's agent in later evaluations.
        engine, settings = self._profiler.engine, self._profiler.settings
        apart = Profiler(self.dataset, engine, settings, None, self._context.documents)
        apart.depends_on = self._context.depends_on
        return apart.policy(profile, task)

    def _rewritten(self, profile: Profile) -> list[str]:
        first = profile
        while first.parent and (parent := self._context.store.find(first.parent)):
            first = parent
        return [trait.id for trait in profile.traits if trait not in first.traits]

    def _rebuilt(self, profiler: Profiler, user: str) -> Profile | None:
        try:
            return profiler.profile(user, self._source)
        except InvalidReply:
            return None


def check_profile(evidence: Evidence) -> list[CheckedTrait]:
    """Each trait with the flags of the checks that need no other user's profile."""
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
    """The largest move of a step beyond the placebo's, averaged over the tasks: 0 to 1."""
    moves = [
        max([0.0, *(c.effect - c.placebo for c in policy.attributions if c.trait == trait.id)])
        for policy in policies
    ]
    return round(sum(moves) / len(moves), 4) if moves else None
