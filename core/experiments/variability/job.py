"""Rating variability as a run: agents rate their users' held-out items. A unit is one user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil

import numpy as np

from ...domain import (
    Event,
    Instance,
    InvalidReply,
    Question,
    Unavailable,
    Workload,
    choose,
    digest,
    rng_for,
)
from ...engines import Engine, workload
from ...recommenders.references import FREE_REFERENCES
from ...runs.cohort import Population
from ...runs.context import RunContext
from ...runs.methods.agents import Agents, method_names, unbuilt
from ...runs.methods.own_methods import is_function
from ...tasks import Setting, fault, visible_fields
from .results import AgentRatings, RealRating, VariabilitySummary, VariabilityUnit
from .spec import VariabilitySpec
from .summary import summarise

ROUND = 10
_DAY = 86_400
_ENGINELESS = (*FREE_REFERENCES, "position-biased")


@dataclass
class _Used:
    """What a unit's agents drew on, which an export of the run must carry."""

    profiles: set[str] = field(default_factory=set)
    policies: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)


class VariabilityJob:
    unit_model = VariabilityUnit

    def __init__(self, spec: VariabilitySpec, context: RunContext) -> None:
        self.spec, self.dataset, self._context = spec, context.dataset, context
        if self.dataset.scale is None:
            raise Unavailable(
                f"The dataset '{self.dataset.name}' has no ratings, so their variability cannot be "
                "studied. Choose a dataset that has them."
            )
        self._scale = self.dataset.scale
        builders = [spec.profile_engine] if spec.profile_engine else []
        self.engines = list(dict.fromkeys([*spec.engines, *builders]))
        for method in spec.methods:
            if not is_function(method):
                choose("method", method, method_names(context))
        settings = spec.profile
        self._shown = visible_fields(self.dataset, "rating", settings.fields, settings.hide_titles)

    @property
    def title(self) -> str:
        return f"Rating variability, {len(self._cohort):,} user{'s' * (len(self._cohort) > 1)}"

    def units(self, done: Mapping[str, VariabilityUnit]) -> Sequence[str]:
        return self._cohort

    def work(self, unit: str) -> VariabilityUnit:
        spec, rounds, used = self.spec, self._rounds(unit), _Used()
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
            (Agents(self._context, engine, spec.profile_engine, spec.profile, spec.seed), method)
            for engine in spec.engines
            for method in spec.methods
            if engine == spec.engines[0] or method not in _ENGINELESS
        ]
        answers = self._lead.map(lambda who: self._answer(*who, rounds, items, used), entrants)
        return VariabilityUnit(
            user=unit,
            items=items,
            profiles=sorted(used.profiles),
            policies=sorted(used.policies),
            calls=sorted(used.calls),
            answers=answers,
        )

    def summarise(self, done: Mapping[str, VariabilityUnit]) -> VariabilitySummary:
        summary, tested = summarise(done, self._scale), self._population.tested(done)
        verdict = f"{summary.verdict} {tested.sentence}"
        return summary.model_copy(update={"cohort": tested, "verdict": verdict})

    def workloads(self, done: Mapping[str, VariabilityUnit]) -> Sequence[Workload]:
        spec = self.spec
        users = [user for user in self._cohort if user not in done]
        played = [method for method in spec.methods if method not in _ENGINELESS]
        built = list(dict.fromkeys("apg" if method == "swapped" else method for method in played))
        loads = []
        for builder in dict.fromkeys(spec.profile_engine or engine for engine in spec.engines):
            profiler = self._context.profiler(builder, spec.profile)
            loads += profiler.workloads(builder, users, built, ["rating"])
        for engine in spec.engines:
            if engine.paid:
                calls = len(played) * sum(len(self._rounds(user)) for user in users)
                loads.append(workload(engine, "decide", calls, catalogue=self.dataset))
        return loads

    @property
    def _lead(self) -> Engine:
        return self._context.engine(max(self.engines, key=lambda engine: engine.paid))

    @cached_property
    def _population(self) -> Population:
        two_ratings = [Setting("rating", picks=2)]
        return Population.of(self.dataset, self.spec.cohort, self.spec.seed, two_ratings)

    @cached_property
    def _cohort(self) -> list[str]:
        """The users drawn, less those with under two held-out ratings."""
        data = self.dataset
        drawn = self._context.cohort(lambda: self._population.draw(self.spec.users))
        if cohort := [user for user in drawn if len(self._events(user)) >= 2]:
            return cohort
        raise Unavailable(
            f"No user of '{data.name}' has two held-out ratings: that takes six events."
        )

    def _events(self, user: str) -> list[Event]:
        """The held-out events to rate, in time order."""
        rated = [e for e in self.dataset.history(user).held_out if e.rating is not None]
        drawn = rng_for(self.spec.seed, user, "variability").permutation(len(rated))
        return [rated[n] for n in sorted(drawn[: ROUND * self.spec.runs])]

    def _rounds(self, user: str) -> list[Instance]:
        """Shuffled, so that an agent cannot learn the order of time from the order of items."""
        events, seed = self._events(user), self.spec.seed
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
        method: str,
        rounds: list[Instance],
        items: list[RealRating],
        used: _Used,
    ) -> AgentRatings:
        """One agent's ratings of the items. What it draws on is added to `used`."""
        agent, decisions, skipped = None, [], ""
        try:
            agent = agents.agent(rounds[0].user, method, "rating")
            decisions = self._lead.map(lambda asked: agents.decide(method, asked, agent), rounds)
        except InvalidReply as error:
            decisions = [unbuilt(error)] * len(rounds)
        except Unavailable as error:
            skipped = str(error)
        used.profiles.update([agent.profile.id] if agent else [])
        used.policies.update([agent.policy.id] if agent and agent.policy else [])
        used.calls.update(key for decision in decisions for key in decision.calls)
        usable = [d for i, d in zip(rounds, decisions, strict=False) if not fault(i, d)]
        given = {item: value for decision in usable for item, value in decision.ratings.items()}
        return AgentRatings(
            engine=agents.engine_name(method),
            method=method,
            ratings=[given.get(item.id) for item in items],
            invalid=len(decisions) - len(usable),
            skipped=skipped,
        )
