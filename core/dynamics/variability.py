"""Rating variability as a run: agents rate their users' held-out items. A unit is one user."""

import shlex
from collections.abc import Mapping, Sequence
from functools import cached_property
from math import ceil
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from ..domain import (
    EngineSpec,
    Event,
    Instance,
    InvalidReply,
    Json,
    Question,
    Unavailable,
    Workload,
    choose,
    digest,
    rng_for,
)
from ..evaluation import FREE_REFERENCES, Agents, draw_cohort, method_names
from ..evaluation.agents import unbuilt
from ..evaluation.lab import Lab
from ..evaluation.own_methods import is_function
from ..profiles import ProfileSettings
from ..tasks import fault, visible_fields
from .spec import engine_flags
from .variability_scores import summarise_variability

ROUND = 10
_DAY = 86_400
_ENGINELESS = (*FREE_REFERENCES, "position-biased")
_USED = ("profiles", "policies", "calls")


class VariabilitySpec(BaseModel):
    """Each agent rates up to `runs` rounds of ten of its user's held-out items, none twice."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kind: Literal["variability"] = "variability"
    methods: tuple[str, ...] = Field(default=("none", "recent", "agent4rec", "apg"), min_length=1)
    users: int = Field(default=20, ge=1)
    runs: int = Field(default=5, ge=1, le=100)
    seed: int = 0
    engines: tuple[EngineSpec, ...] = Field(default=(EngineSpec(),), min_length=1)
    profile_engine: EngineSpec | None = None
    profile: ProfileSettings = ProfileSettings()


class VariabilityJob:
    def __init__(self, spec: VariabilitySpec, lab: Lab) -> None:
        self.spec, self.dataset, self._lab = spec, lab.dataset, lab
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
                choose("method", method, method_names(lab))
        settings = spec.profile
        self._shown = visible_fields(self.dataset, "rating", settings.fields, settings.hide_titles)

    @property
    def title(self) -> str:
        return f"Rating variability, {len(self._cohort):,} user{'s' * (len(self._cohort) > 1)}"

    @property
    def command(self) -> str:
        spec = self.spec
        words = ["traitscope", "study", "variability", "--dataset", self.dataset.name]
        words += ["--methods", ",".join(spec.methods), "--users", str(spec.users)]
        words += ["--runs", str(spec.runs), "--seed", str(spec.seed)]
        words += (
            ["--profile-seed", str(spec.profile.seed)] if spec.profile.seed != spec.seed else []
        )
        words += engine_flags(spec.engines, spec.profile_engine, "--profile-engine")
        return shlex.join([*words, *spec.profile.model_copy(update={"seed": 0}).flags()])

    def units(self, done: Mapping[str, Json]) -> Sequence[str]:
        return self._cohort

    def work(self, unit: str) -> Json:
        spec, rounds = self.spec, self._rounds(unit)
        items = [
            {"id": e.item.id, "title": e.item.label, "rating": e.rating}
            | {"day": None if e.time is None else int(e.time // _DAY)}
            for e in self._events(unit)
        ]
        body: Json = {"user": unit, "items": items} | {name: [] for name in _USED}
        answers = []
        for engine in spec.engines:
            agents = Agents(self._lab, engine, spec.profile_engine, spec.profile, spec.seed)
            answers += [
                self._answer(agents, method, rounds, body)
                for method in spec.methods
                if engine == spec.engines[0] or method not in _ENGINELESS
            ]
        return body | {name: sorted(set(body[name])) for name in _USED} | {"answers": answers}

    def summarise(self, done: Mapping[str, Json]) -> Json:
        return summarise_variability(done, self._scale)

    def workloads(self, done: Mapping[str, Json]) -> Sequence[Workload]:
        spec = self.spec
        users = [user for user in self._cohort if user not in done]
        played = [method for method in spec.methods if method not in _ENGINELESS]
        built = list(dict.fromkeys("apg" if method == "swapped" else method for method in played))
        loads = []
        for builder in dict.fromkeys(spec.profile_engine or engine for engine in spec.engines):
            profiler = self._lab.profiler(builder, spec.profile)
            loads += profiler.workloads(builder, users, built, ["rating"])
        for engine in spec.engines:
            if engine.prompted:
                from ..engines.prompted import workload

                calls = len(played) * sum(len(self._rounds(user)) for user in users)
                loads.append(workload(engine, "decide", calls, catalogue=self.dataset))
        return loads

    @cached_property
    def _cohort(self) -> list[str]:
        """The users of an evaluation with this seed, less those with under two held-out ratings."""
        data = self.dataset
        drawn = draw_cohort(data, self.spec.users, self.spec.seed)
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

    def _answer(self, agents: Agents, method: str, rounds: list[Instance], unit: Json) -> Json:
        """One agent's ratings of the unit's items. What it used is added to the unit."""
        lead = self._lab.engine(max(self.engines, key=lambda engine: engine.prompted))
        cast, decisions, skipped = None, [], ""
        try:
            cast = agents.cast(unit["user"], method, "rating")
            decisions = lead.map(lambda instance: agents.decide(method, instance, cast), rounds)
        except InvalidReply as error:
            decisions = [unbuilt(error)] * len(rounds)
        except Unavailable as error:
            skipped = str(error)
        unit["profiles"] += [cast.profile.id] if cast else []
        unit["policies"] += [cast.policy.id] if cast and cast.policy else []
        unit["calls"] += [key for decision in decisions for key in decision.calls]
        usable = [d for i, d in zip(rounds, decisions, strict=False) if not fault(i, d)]
        given = {item: value for decision in usable for item, value in decision.ratings.items()}
        return {
            "engine": agents.engine_name(method),
            "method": method,
            "ratings": [given.get(item["id"]) for item in unit["items"]],
            "invalid": len(decisions) - len(usable),
            "skipped": skipped,
        }
