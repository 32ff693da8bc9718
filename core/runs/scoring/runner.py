"""The job that tries every method on every instance of a user, under some conditions."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ...domain import EngineSpec, Instance, InvalidReply, Unavailable, Workload
from ...domain.wording import count
from ...engines import workload
from ...profiles import Agent, Method, ProfileSettings
from ...profiles.forecast import StageKeys
from ...recommenders.references import FREE_REFERENCES, REFERENCES, references_for
from ...tasks import FAIR, require_task, task_named, visible_fields
from ..context import RunContext
from ..job import CohortJob, Summary
from ..methods.agents import Agents, unbuilt
from .conditions import Condition
from .design import Design
from .fair_test import has_negatives
from .results import FORMAT, EvaluationUnit, Play, StoredInstance
from .wording import name_of_test

_EMBEDDED = EngineSpec()

_Asked = list[tuple[Condition, Instance]]


@dataclass(frozen=True, slots=True)
class _Assignment:
    """One method on one engine, with the instances (by number) that share a task and a profile."""

    engine: EngineSpec
    method: Method
    settings: ProfileSettings
    task: str
    instances: Mapping[int, Instance]


@dataclass(frozen=True, slots=True)
class _Played:
    """An assignment's answers, and the agent that gave them."""

    play: Play
    agent: Agent | None


class ScoringJob(CohortJob[Design, EvaluationUnit, Summary]):
    """The base of the jobs that score methods: evaluations, studies and segments.

    Every method answers the same instances of each user, on each engine and under each condition.
    The references that cost nothing are always added.
    """

    unit_model = EvaluationUnit

    def __init__(
        self,
        spec: Design,
        context: RunContext,
        methods: Sequence[str],
        conditions: Sequence[Condition],
        min_train: int = 1,
    ) -> None:
        self.conditions = conditions
        if any(condition.window for condition in conditions):  # it overrides a method's own
            context.named = {
                name: method.without("window").without("standouts")
                for name, method in context.named.items()
            }
        settings = [condition.setting for condition in conditions]
        for setting in settings:
            require_task(context.dataset, setting.task)
            visible_fields(context.dataset, setting.task, spec.profile.fields)
        free = [name for name in references_for(context.dataset) if name in FREE_REFERENCES]
        wanted = dict.fromkeys([*methods, *free])
        ordered = [name for name in wanted if name not in REFERENCES]
        ordered += [name for name in REFERENCES if name in wanted]
        super().__init__(
            spec,
            context,
            methods=ordered,
            tasks=[setting.task for setting in settings],
            qualify_for=settings,
            min_train=min_train,
        )
        self._partners = {}
        if len(self.cohort) > 1:
            for number, user in enumerate(self.cohort):
                self._partners[user] = self.cohort[abs(number - 1)]
        self._require_instances()

    def work(self, unit: str) -> EvaluationUnit:
        asked, skipped = self._instances(unit)
        assignments = self._assignments(asked)
        outcomes = self.pacing_engine.map(
            lambda assignment: self._play(unit, assignment), assignments
        )
        plays = []
        agents = []
        for assignment, outcome in zip(assignments, outcomes, strict=True):
            if isinstance(outcome, Unavailable):
                skipped[assignment.method.name] = str(outcome)
                continue
            plays.append(outcome.play)
            if outcome.agent:
                agents.append(outcome.agent)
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
            unusable={key: n for key, n in (profiles | policies).items() if n},
        )

    def workloads(self, done: Mapping[str, EvaluationUnit]) -> Sequence[Workload]:
        if not any(engine.paid for engine in self.engines):
            return []
        users = self.remaining(done)
        variants: dict[ProfileSettings, None] = {}
        for condition in self.conditions:
            for run in range(self.spec.runs):
                variants[condition.profile_settings(self.spec, run)] = None
        loads = self.profile_workloads(users, list(variants))
        held_out = [len(self.dataset.item_positions(user)[1]) for user in users]
        note = self._repeated_ratings(held_out)
        for engine in self.spec.engines:
            if not engine.paid:
                continue
            for names, calls in self._decisions(held_out).items():
                load = workload(engine, "decide", calls, catalogue=self.dataset)
                loads.append(replace(load, methods=names, note=note))
        return loads

    def _decisions(self, held_out: Sequence[int]) -> Counter[tuple[str, ...]]:
        """Count the decisions to pay for, by the groups of methods that send the same prompts."""
        calls: Counter[tuple[str, ...]] = Counter()
        for condition in self.conditions:
            alike: dict[Hashable, tuple[str, ...]] = defaultdict(tuple)
            settings = condition.profile_settings(self.spec, 0)
            for method in self.methods:
                if method.uses_engine:
                    keys = StageKeys.of(method, settings)
                    alike[keys.deciding(condition.setting.task)] += (method.name,)
            asked = sum(events >= condition.setting.picks for events in held_out)
            calls += Counter(dict.fromkeys(alike.values(), asked * self.spec.runs))
        return calls

    def _repeated_ratings(self, held_out: Sequence[int]) -> str:
        """A warning if some users' held-out items all fit into one rating question."""
        settings = [condition.setting for condition in self.conditions]
        sizes = [s.size for s in settings if task_named(s.task).output == "number"]
        few = sum(0 < events <= max(sizes, default=0) for events in held_out)
        if not few or self.spec.runs == 1:
            return ""
        return (
            f"For {few:,} of {len(held_out):,} users, every test item fits into one rating "
            f"question, so the {self.spec.runs} rating runs pay for the same question reshuffled."
        )

    @property
    def design_text(self) -> str:
        """The design for a title: users, questions and, if any has negatives, the test."""
        size = f"{count(len(self.cohort), 'user')} × {count(self.spec.runs, 'question')}"
        if any(has_negatives(one.setting) and not one.negatives for one in self.conditions):
            return f"{size}, {name_of_test(self.spec.negatives).lower()}"
        return size

    def _instances(self, user: str) -> tuple[_Asked, dict[str, str]]:
        """The user's instances, and the reason for each setting that they cannot take part in."""
        asked = []
        skipped = {}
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
        assignments = []
        for method in self.methods:
            for engine in self.spec.engines if method.uses_engine else [_EMBEDDED]:
                for (settings, task), instances in groups.items():
                    assignments.append(_Assignment(engine, method, settings, task, instances))
        return assignments

    def _play(self, user: str, assignment: _Assignment) -> _Played | Unavailable:
        method = assignment.method
        instances = assignment.instances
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
            questions = [instance.question for instance in instances.values()]
            decisions = agents.at_once(method, agent, questions)
            if decisions is None:
                decide = partial(agents.decide, method, agent=agent)
                decisions = self.pacing_engine.map(decide, list(instances.values()))
        except InvalidReply as error:
            decisions = [unbuilt(error)] * len(instances)
        except Unavailable as error:
            return error
        play = Play.of(agents.engine_name(method), method.name, agent, instances, decisions)
        return _Played(play, agent)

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
