"""The job of a study of rating variability, in which agents rate held-out items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from ...domain import (
    Event,
    Instance,
    InvalidReply,
    Question,
    Unavailable,
    Workload,
    digest,
    rng_for,
)
from ...domain.wording import count
from ...engines import workload
from ...profiles import Method
from ...runs.context import RunContext
from ...runs.job import CohortJob
from ...runs.methods.agents import Agents, unbuilt
from ...tasks import Setting, fault, visible_fields
from .results import AgentRatings, RealRating, VariabilitySummary, VariabilityUnit
from .spec import VariabilitySpec
from .summary import summarise

ROUND = 10
_DAY = 86_400


@dataclass
class _Used:
    """The ids of what a unit's agents used, which an export of the run must include."""

    profiles: set[str] = field(default_factory=set)
    policies: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)


class VariabilityJob(CohortJob[VariabilitySpec, VariabilityUnit, VariabilitySummary]):
    """Has each method's agent rate its user's held-out items, in rounds of up to ten."""

    unit_model = VariabilityUnit

    def __init__(self, spec: VariabilitySpec, context: RunContext) -> None:
        dataset = context.dataset
        if dataset.scale is None:
            raise Unavailable(
                f"The dataset '{dataset.name}' has no ratings, so their variability cannot be "
                "studied. Choose a dataset that has them."
            )
        self._scale = dataset.scale
        super().__init__(spec, context, tasks=["rating"], qualify_for=[Setting("rating", picks=2)])
        self.cohort = [user for user in self.cohort if len(self._events(user)) >= 2]
        if not self.cohort:
            raise Unavailable(
                f"No user of '{dataset.name}' has two test ratings: that takes six events."
            )
        settings = spec.profile
        self._shown = visible_fields(dataset, "rating", settings.fields, settings.hide_titles)

    @property
    def title(self) -> str:
        return f"Rating variability, {count(len(self.cohort), 'user')}"

    def work(self, unit: str) -> VariabilityUnit:
        rounds = self._rounds(unit)
        used = _Used()
        items = [
            RealRating(
                id=event.item.id,
                title=event.item.label,
                rating=event.rating,
                day=None if event.time is None else int(event.time // _DAY),
            )
            for event in self._events(unit)
        ]
        entrants = [
            (self.agents(engine), method)
            for engine in self.spec.engines
            for method in self.methods
            if method.uses_engine or engine == self.spec.engines[0]
        ]
        answers = self.pacing_engine.map(
            lambda who: self._answer(*who, rounds, items, used), entrants
        )
        return VariabilityUnit(
            user=unit,
            items=items,
            profiles=sorted(used.profiles),
            policies=sorted(used.policies),
            calls=sorted(used.calls),
            answers=answers,
        )

    def summarise(self, done: Mapping[str, VariabilityUnit]) -> VariabilitySummary:
        summary = summarise(done, self._scale)
        tested = self.tested(done)
        verdict = f"{summary.verdict} {tested.sentence}"
        return summary.model_copy(update={"cohort": tested, "verdict": verdict})

    def workloads(self, done: Mapping[str, VariabilityUnit]) -> Sequence[Workload]:
        users = self.remaining(done)
        played = [method for method in self.methods if method.uses_engine]
        loads = self.profile_workloads(users)
        for engine in self.spec.engines:
            if engine.paid:
                calls = len(played) * sum(len(self._rounds(user)) for user in users)
                loads.append(workload(engine, "decide", calls, catalogue=self.dataset))
        return loads

    def _events(self, user: str) -> list[Event]:
        """The held-out events to rate, in time order."""
        rated = [e for e in self.dataset.history(user).held_out if e.rating is not None]
        drawn = rng_for(self.spec.seed, user, "variability").permutation(len(rated))
        return [rated[n] for n in sorted(drawn[: ROUND * self.spec.runs])]

    def _rounds(self, user: str) -> list[Instance]:
        """Split the items into questions, shuffled so that their order gives away no times."""
        events = self._events(user)
        seed = self.spec.seed
        order = rng_for(seed, user, "rounds").permutation(len(events))
        rounds = []
        for run, part in enumerate(np.array_split(order, ceil(len(events) / ROUND))):
            truth = {events[n].item.id: float(events[n].rating or 0) for n in part}
            items = tuple(events[n].item.showing(self._shown) for n in part)
            question = Question(
                "rating", items, digest(seed, user, "round", run), scale=self._scale
            )
            rounds.append(Instance(user, run, question, tuple(truth), truth))
        return rounds

    def _answer(
        self,
        agents: Agents,
        method: Method,
        rounds: list[Instance],
        items: list[RealRating],
        used: _Used,
    ) -> AgentRatings:
        """One agent's ratings of the items. What it draws on is added to `used`."""
        agent = None
        decisions = []
        skipped = ""
        try:
            agent = agents.agent(rounds[0].user, method, "rating")
            decisions = self.pacing_engine.map(
                lambda asked: agents.decide(method, asked, agent), rounds
            )
        except InvalidReply as error:
            decisions = [unbuilt(error)] * len(rounds)
        except Unavailable as error:
            skipped = str(error)
        if agent:
            used.profiles.add(agent.profile.id)
            if agent.policy:
                used.policies.add(agent.policy.id)
        used.calls.update(key for decision in decisions for key in decision.calls)
        usable = [d for i, d in zip(rounds, decisions, strict=False) if not fault(i, d)]
        given = {item: value for decision in usable for item, value in decision.ratings.items()}
        return AgentRatings(
            engine=agents.engine_name(method),
            method=method.name,
            ratings=[given.get(item.id) for item in items],
            invalid=len(decisions) - len(usable),
            skipped=skipped,
        )
