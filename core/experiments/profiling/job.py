"""The job that builds the profiles of some users who are named by id."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from ...domain import Unavailable, Workload, choose, user_name
from ...engines import workload
from ...runs.context import RunContext
from ...tasks import make_instance, usual_negatives
from .results import ProfileSummary, ProfileUnit
from .spec import ProfileSpec


class ProfileJob:
    """Builds each user's profiles and policies and, with `decide`, makes a decision per task."""

    unit_model = ProfileUnit

    def __init__(self, spec: ProfileSpec, context: RunContext) -> None:
        self.spec = spec
        self.dataset = context.dataset
        self.profiler = context.profiler(spec.engine, spec.profile)
        self.engines = [spec.engine]
        for method in spec.methods:
            choose("method", method, self.profiler.methods())
        for user in spec.users:
            self.profiler.window(user)  # refuses a user who is unknown or has no history

    @property
    def title(self) -> str:
        users = self.spec.users
        who = f"Profile of {user_name(users[0])}" if len(users) == 1 else f"{len(users)} profiles"
        return f"{who}, for {' and '.join(self.spec.tasks)}" if self.spec.tasks else who

    def units(self, done: Mapping[str, ProfileUnit]) -> Sequence[str]:
        return self.spec.users

    def work(self, unit: str) -> ProfileUnit:
        spec = self.spec
        profiler = self.profiler

        def play(part: tuple[str, str]) -> tuple[str, tuple[str, ...]]:
            method, task = part
            agent = profiler.cast(unit, method, task)
            calls: tuple[str, ...] = ()
            if spec.decide:
                with suppress(Unavailable):
                    question = make_instance(
                        self.dataset,
                        unit,
                        task,
                        seed=spec.profile.seed,
                        negatives=usual_negatives(self.dataset),
                    ).question
                    calls = profiler.engine.decide(agent.persona, question).calls
            return (agent.policy.id if agent.policy else ""), calls

        profiles = profiler.engine.map(lambda m: profiler.profile(unit, m).id, spec.methods)
        played = profiler.engine.map(play, [(m, t) for m in spec.methods for t in spec.tasks])
        return ProfileUnit(
            profiles=sorted(set(profiles)),
            policies=sorted({policy for policy, _ in played if policy}),
            calls=[key for _, calls in played for key in calls],
        )

    def summarise(self, done: Mapping[str, ProfileUnit]) -> ProfileSummary:
        return ProfileSummary(results=(), profiles={user: done[user].profiles for user in done})

    def workloads(self, done: Mapping[str, ProfileUnit]) -> Sequence[Workload]:
        spec = self.spec
        users = [user for user in spec.users if user not in done]
        loads = self.profiler.workloads(spec.engine, users, spec.methods, spec.tasks)
        if spec.decide and spec.engine.paid:
            calls = len(users) * len(spec.methods) * len(spec.tasks)
            loads.append(workload(spec.engine, "decide", calls, catalogue=self.dataset))
        return loads
