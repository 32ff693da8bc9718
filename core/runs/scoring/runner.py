"""Trying every method on every instance of a user. Evaluations and studies differ in conditions."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...domain import EngineSpec, Instance, InvalidReply, Unavailable, Workload, choose
from ...engines import Engine, workload
from ...profiles import METHODS, Agent, ProfileSettings
from ...profiles.recipe import Recipe
from ...recommenders.references import FREE_REFERENCES, REFERENCES
from ...tasks import FAIR, require_task, task_named, visible_fields
from ..cohort import Population, Tested
from ..context import RunContext
from ..methods.agents import Agents, method_names, unbuilt
from ..methods.own_methods import SetStore, is_function, wants_model
from ..methods.own_model import assumed_workload
from .conditions import Condition
from .design import Design
from .fair_test import has_negatives
from .results import FORMAT, EvaluationUnit, Play, StoredInstance
from .wording import users_text

_EMBEDDED = EngineSpec()
_ENGINELESS = (*FREE_REFERENCES, "position-biased")

_Asked = list[tuple[Condition, Instance]]


@dataclass(frozen=True, slots=True)
class _Assignment:
    """One method on one engine, with the instances (by number) that share a task and a profile."""

    engine: EngineSpec
    method: str
    settings: ProfileSettings
    task: str
    instances: Mapping[int, Instance]


@dataclass(frozen=True, slots=True)
class _Played:
    play: Play
    agent: Agent | None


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
        if any(condition.window for condition in conditions):  # it overrides a method's own
            context.named = {name: m.without("window") for name, m in context.named.items()}
        known = method_names(context)
        named = [m if is_function(m) else choose("method", m, known) for m in methods]
        for condition in conditions:
            require_task(self.dataset, condition.setting.task)
            visible_fields(self.dataset, condition.setting.task, spec.profile.fields)
        every = dict.fromkeys([*named, *(name for name in FREE_REFERENCES if name in known)])
        self.methods = [m for m in every if m not in REFERENCES]
        self.methods += [m for m in REFERENCES if m in every]
        self.entrants = [
            (engine, method)
            for method in self.methods
            for engine in ([_EMBEDDED] if method in _ENGINELESS else spec.engines)
        ]
        settings = dict.fromkeys(condition.setting for condition in conditions)
        self.population = Population.of(self.dataset, spec.cohort, spec.seed, settings, min_train)
        self.cohort = context.cohort(lambda: self.population.draw(spec.users, self._supplied()))
        cohort = self.cohort
        self._partners = {u: cohort[abs(n - 1)] for n, u in enumerate(cohort) if len(cohort) > 1}
        self._require_instances()

    @property
    def engines(self) -> Sequence[EngineSpec]:
        builder = [self.spec.profile_engine] if self.spec.profile_engine else []
        return list(dict.fromkeys([*self.spec.engines, *builder]))

    def units(self, done: Mapping[str, EvaluationUnit]) -> Sequence[str]:
        return self.cohort

    def tested(self, done: Mapping[str, EvaluationUnit]) -> Tested:
        return self.population.tested(done, self._sets if self._supplied() else ())

    def work(self, unit: str) -> EvaluationUnit:
        asked, skipped = self._instances(unit)
        assignments = self._assignments(asked)
        outcomes = self._lead.map(lambda assignment: self._play(unit, assignment), assignments)
        plays, agents = [], []
        for assignment, outcome in zip(assignments, outcomes, strict=True):
            if isinstance(outcome, Unavailable):
                skipped[assignment.method] = str(outcome)
            else:
                plays.append(outcome.play)
                agents += [outcome.agent] if outcome.agent else []
        profiles = {agent.profile.id: len(agent.profile.invalid) for agent in agents}
        policies = {agent.policy.id: agent.policy.invalid for agent in agents if agent.policy}
        decisions = [decision for play in plays for decision in play.details.values()]
        return EvaluationUnit(
            format=FORMAT,
            user=unit,
            profiles=sorted(profiles),
            policies=sorted(policies),
            calls=sorted({key for decision in decisions for key in decision.calls}),
            instances=[StoredInstance.of(instance, c.label) for c, instance in asked],
            plays=plays,
            skipped=skipped,
            unusable={key: count for key, count in (profiles | policies).items() if count},
        )

    def workloads(self, done: Mapping[str, EvaluationUnit]) -> Sequence[Workload]:
        if not any(engine.paid for engine in self.engines):
            return []
        spec, users = self.spec, [user for user in self.cohort if user not in done]
        agents = [method for method in self.methods if method not in _ENGINELESS]
        built = list(dict.fromkeys("apg" if m == "swapped" else m for m in agents))
        tasks = list(dict.fromkeys(condition.setting.task for condition in self.conditions))
        variants = dict.fromkeys(
            c.profile_settings(spec, run) for c in self.conditions for run in range(spec.runs)
        )
        builders = [spec.profile_engine] if spec.profile_engine else spec.engines
        loads = [
            load
            for builder in builders
            for settings in variants
            for load in self.context.profiler(builder, settings).workloads(
                builder, users, built, tasks
            )
        ]
        loads += [
            assumed_workload(method, builder, len(users) * len(variants))
            for method in filter(wants_model, built)
            for builder in builders
        ]
        held_out = [len(self.dataset.item_positions(user)[1]) for user in users]
        note = self._repeated_ratings(held_out)
        for engine in (engine for engine in spec.engines if engine.paid):
            for methods, calls in self._decisions(engine, agents, held_out).items():
                load = workload(engine, "decide", calls, catalogue=self.dataset)
                loads.append(replace(load, methods=methods, note=note))
        return loads

    def _decisions(
        self, engine: EngineSpec, methods: Sequence[str], held_out: Sequence[int]
    ) -> Counter[tuple[str, ...]]:
        """How many there are to pay for, by the methods that would be asked the very same."""
        calls: Counter[tuple[str, ...]] = Counter()
        for condition in self.conditions:
            alike: dict[Hashable, tuple[str, ...]] = defaultdict(tuple)
            settings = condition.profile_settings(self.spec, 0)
            for method in methods:
                recipe = Recipe.of(self.context.named.get(method, method), settings, engine)
                alike[recipe.deciding(condition.setting.task)] += (method,)
            asked = sum(count >= condition.setting.picks for count in held_out)
            calls += Counter(dict.fromkeys(alike.values(), asked * self.spec.runs))
        return calls

    def _repeated_ratings(self, held_out: Sequence[int]) -> str:
        """A warning if some users' held-out items all fit into one rating question."""
        settings = [condition.setting for condition in self.conditions]
        sizes = [s.size for s in settings if task_named(s.task).output == "number"]
        few = sum(0 < count <= max(sizes, default=0) for count in held_out)
        if not few or self.spec.runs == 1:
            return ""
        return (
            f"For {few:,} of {len(held_out):,} users, every held-out item fits into one rating "
            f"question, so the {self.spec.runs} rating runs pay for the same question reshuffled."
        )

    @property
    def design_text(self) -> str:
        """For a title: the users, the runs and, if any question uses them, the spec's negatives."""
        size = f"{users_text(len(self.cohort))} × {self.spec.runs}"
        if any(has_negatives(one.setting) and not one.negatives for one in self.conditions):
            return f"{size}, {self.spec.negatives} negatives"
        return size

    @property
    def _lead(self) -> Engine:
        """The engine whose `map` paces the work: a paid one makes its calls side by side."""
        return self.context.engine(max(self.engines, key=lambda engine: engine.paid))

    def _instances(self, user: str) -> tuple[_Asked, dict[str, str]]:
        """The user's instances, and the reason for each setting that they cannot take part in."""
        asked, skipped = [], {}
        for condition in self.conditions:
            try:
                asked += [
                    (condition, condition.instance(self.dataset, self.spec, user, run))
                    for run in range(self.spec.runs)
                ]
            except Unavailable as error:
                named = condition.label not in ("", FAIR)
                skipped[condition.label if named else condition.setting.label] = str(error)
        return asked, skipped

    def _assignments(self, asked: _Asked) -> list[_Assignment]:
        groups: dict[tuple[ProfileSettings, str], dict[int, Instance]] = defaultdict(dict)
        for number, (condition, instance) in enumerate(asked):
            settings = condition.profile_settings(self.spec, instance.run)
            groups[settings, instance.question.task][number] = instance
        return [
            _Assignment(engine, method, settings, task, instances)
            for engine, method in self.entrants
            for (settings, task), instances in groups.items()
        ]

    def _play(self, user: str, assignment: _Assignment) -> _Played | Unavailable:
        method, instances = assignment.method, assignment.instances
        agents = Agents(
            self.context,
            engine=assignment.engine,
            profile_engine=self.spec.profile_engine,
            settings=assignment.settings,
            seed=self.spec.seed,
            partners=self._partners,
        )
        agent = None
        try:
            agent = agents.agent(user, method, assignment.task)
            decide = partial(agents.decide, method, agent=agent)
            decisions = self._lead.map(decide, list(instances.values()))
        except InvalidReply as error:
            decisions = [unbuilt(error)] * len(instances)
        except Unavailable as error:
            return error
        play = Play.of(agents.engine_name(method), method, agent, instances, decisions)
        return _Played(play, agent)

    @property
    def _sets(self) -> list[str]:
        built = (*METHODS, *REFERENCES, *self.context.named)
        return [m for m in self.methods if m not in built and not is_function(m)]

    def _supplied(self) -> set[str]:
        """The users whom every stored set among the methods has a profile of."""
        store, fingerprint = self.context.store, self.dataset.fingerprint
        if not self._sets or not isinstance(store, SetStore):
            return set()
        return set.intersection(*(set(store.members(fingerprint, name)) for name in self._sets))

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
