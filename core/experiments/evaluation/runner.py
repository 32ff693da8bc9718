"""Trying every method on every instance of a user. Evaluations and studies differ in conditions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ...domain import (
    Decision,
    EngineSpec,
    Instance,
    InvalidReply,
    Json,
    Unavailable,
    Workload,
    choose,
)
from ...engines import workload
from ...profiles import METHODS, Agent, ProfileSettings
from ...recommenders.references import FREE_REFERENCES, REFERENCES
from ...runs.context import RunContext
from ...tasks import visible_fields
from ...tasks.settings import require_task
from .agents import Agents, method_names, unbuilt
from .cohort import draw_cohort
from .conditions import Condition
from .own_methods import SetStore, is_function
from .results import FORMAT, pack_instance, pack_play
from .spec import Design

_EMBEDDED = EngineSpec()
_ENGINELESS = (*FREE_REFERENCES, "position-biased")

_Trials = list[tuple[Condition, Instance]]


@dataclass(frozen=True, slots=True)
class _Seat:
    """One method on one engine, with the instances that share a task and a profile."""

    engine: EngineSpec
    method: str
    settings: ProfileSettings
    task: str
    instances: Sequence[tuple[int, Instance]]


class Runner:
    """The part of a `Job` that evaluations and studies share. A unit is a user."""

    def __init__(
        self,
        spec: Design,
        context: RunContext,
        methods: Sequence[str],
        conditions: Sequence[Condition],
        min_train: int = 1,
    ) -> None:
        self.spec, self.context, self.dataset = spec, context, context.dataset
        self.conditions = conditions
        known = method_names(context)
        named = [m if is_function(m) else choose("method", m, known) for m in methods]
        for condition in conditions:
            require_task(self.dataset, condition.setting.task)
            visible_fields(self.dataset, condition.setting.task, spec.profile.fields)
        every = dict.fromkeys([*named, *FREE_REFERENCES])
        self.methods = [m for m in every if m not in REFERENCES]
        self.methods += [m for m in REFERENCES if m in every]
        self.entrants = [
            (engine, method)
            for method in self.methods
            for engine in ([_EMBEDDED] if method in _ENGINELESS else spec.engines)
        ]
        self.cohort = draw_cohort(
            self.dataset, spec.users, spec.seed, min_train=min_train, first=self._supplied()
        )
        cohort = self.cohort
        self._partners = {u: cohort[abs(n - 1)] for n, u in enumerate(cohort) if len(cohort) > 1}
        self._require_instances()

    @property
    def engines(self) -> Sequence[EngineSpec]:
        builder = [self.spec.profile_engine] if self.spec.profile_engine else []
        return list(dict.fromkeys([*self.spec.engines, *builder]))

    def units(self, done: Mapping[str, Json]) -> Sequence[str]:
        return self.cohort

    def work(self, unit: str) -> Json:
        trials, skipped = self._trials(unit)
        seats = self._seats(trials)
        lead = self.context.engine(max(self.engines, key=lambda engine: engine.paid))

        def play(seat: _Seat) -> tuple[Json, Agent | None, list[Decision]] | str:
            spec, method = self.spec, seat.method
            agents = Agents(
                self.context,
                seat.engine,
                spec.profile_engine,
                seat.settings,
                spec.seed,
                self._partners,
            )
            agent = None
            try:
                agent = agents.agent(unit, method, seat.task)
                decisions = lead.map(lambda n: agents.decide(method, n[1], agent), seat.instances)
            except InvalidReply as error:
                decisions = [unbuilt(error)] * len(seat.instances)
            except Unavailable as error:
                return str(error)
            decided = [(*pair, d) for pair, d in zip(seat.instances, decisions, strict=True)]
            return pack_play(agents.engine_name(method), method, agent, decided), agent, decisions

        outcomes = lead.map(play, seats)
        played = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        skipped |= {s.method: o for s, o in zip(seats, outcomes, strict=True) if isinstance(o, str)}
        profiles = {agent.profile.id: agent.profile for _, agent, _ in played if agent}
        policies = {c.policy.id: c.policy for _, c, _ in played if c and c.policy}
        unusable = {key: len(profile.invalid) for key, profile in profiles.items()}
        unusable |= {key: policy.invalid for key, policy in policies.items()}
        return {
            "format": FORMAT,
            "user": unit,
            "profiles": sorted(profiles),
            "policies": sorted(policies),
            "calls": sorted({key for *_, made in played for d in made for key in d.calls}),
            "instances": [pack_instance(instance, c.label) for c, instance in trials],
            "plays": [packed for packed, _, _ in played],
            "skipped": skipped,
            "unusable": {key: number for key, number in unusable.items() if number},
        }

    def workloads(self, done: Mapping[str, Json]) -> Sequence[Workload]:
        if not any(engine.paid for engine in self.engines):
            return []
        spec, users = self.spec, [user for user in self.cohort if user not in done]
        agents = [method for method in self.methods if method not in _ENGINELESS]
        built = list(dict.fromkeys("apg" if m == "swapped" else m for m in agents))
        tasks = list(dict.fromkeys(condition.setting.task for condition in self.conditions))
        variants = dict.fromkeys(
            c.profile_settings(spec, run) for c in self.conditions for run in range(spec.runs)
        )
        loads = [
            load
            for builder in ([spec.profile_engine] if spec.profile_engine else spec.engines)
            for settings in variants
            for load in self.context.profiler(builder, settings).workloads(
                builder, users, built, tasks
            )
        ]
        held_out = [len(self.dataset.item_positions(user)[1]) for user in users]
        each = sum(count >= c.setting.picks for count in held_out for c in self.conditions)
        if decisions := each * spec.runs * len(agents):
            paid = [engine for engine in spec.engines if engine.paid]
            loads += [workload(e, "decide", decisions, catalogue=self.dataset) for e in paid]
        return loads

    def _trials(self, user: str) -> tuple[_Trials, dict[str, str]]:
        """The user's instances, and the reason for each setting that they cannot take part in."""
        trials, skipped = [], {}
        for condition in self.conditions:
            try:
                trials += [
                    (condition, condition.instance(self.dataset, self.spec, user, run))
                    for run in range(self.spec.runs)
                ]
            except Unavailable as error:
                skipped[condition.label or condition.setting.label] = str(error)
        return trials, skipped

    def _seats(self, trials: _Trials) -> list[_Seat]:
        groups: dict[tuple[ProfileSettings, str], list[tuple[int, Instance]]] = defaultdict(list)
        for number, (condition, instance) in enumerate(trials):
            settings = condition.profile_settings(self.spec, instance.run)
            groups[settings, instance.question.task].append((number, instance))
        return [
            _Seat(engine, method, settings, task, instances)
            for engine, method in self.entrants
            for (settings, task), instances in groups.items()
        ]

    def _supplied(self) -> set[str]:
        """The users whom every stored set among the methods has a profile of."""
        store, fingerprint = self.context.store, self.dataset.fingerprint
        sets = [m for m in self.methods if m not in (*METHODS, *REFERENCES) and not is_function(m)]
        if not sets or not isinstance(store, SetStore):
            return set()
        return set.intersection(*(set(store.members(fingerprint, name)) for name in sets))

    def _require_instances(self) -> None:
        """Refuse at once data on which even the best qualified users can be asked nothing."""
        reasons = []
        for user in self.cohort[:20]:
            for condition in self.conditions:
                try:
                    condition.instance(self.dataset, self.spec, user, 0)
                    return
                except Unavailable as error:
                    reasons.append(error)
        if reasons:
            raise reasons[0]
