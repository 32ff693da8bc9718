"""The `passes` study: how many distinct traits one to five extraction passes find."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from ...domain import EngineSpec, InvalidReply, RawTrait, TraitscopeError, Workload
from ...domain.wording import count
from ...engines import workload
from ...runs.context import RunContext
from ...runs.job import CohortJob
from ...runs.scoring.results import FORMAT, Score
from ...runs.scoring.summary import rounded
from ...stats.intervals import mean_of
from .results import PassCounts, PassesUnit, StudySummary
from .spec import StudySpec

PASSES = 5
SAME_SUBJECT = 0.8


class PassesJob(CohortJob[StudySpec, PassesUnit, StudySummary]):
    """Extracts each user's traits five times. With no instances, it has no runs or negatives."""

    unit_model = PassesUnit

    def __init__(self, spec: StudySpec, context: RunContext) -> None:
        if set(spec.methods) - {"apg", "semantic", "unmapped"}:
            raise TraitscopeError("Only apg extracts in passes: leave --methods out of this study.")
        super().__init__(spec, context, tasks=())
        self.engines = list(self.builders)

    @property
    def title(self) -> str:
        return f"Study of passes: {count(len(self.cohort), 'user')}"

    def work(self, unit: str) -> PassesUnit:
        found = []
        calls = set()
        for spec in self.engines:
            pools = self._pools(spec, unit)
            usable = [() if isinstance(pool, InvalidReply) else pool for pool in pools]
            calls |= {key for pool in usable for trait in pool for key in trait.calls}
            calls |= {key for pool in pools if isinstance(pool, InvalidReply) for key in pool.calls}
            found.append(
                PassCounts(
                    engine=self.context.engine(spec).name,
                    distinct_traits=self._distinct(usable),
                    raw_traits=list(accumulate(map(len, usable))),
                    invalid=list(accumulate(int(isinstance(p, InvalidReply)) for p in pools)),
                )
            )
        return PassesUnit(
            format=FORMAT, user=unit, passes=found, profiles=[], policies=[], calls=sorted(calls)
        )

    def summarise(self, done: Mapping[str, PassesUnit]) -> StudySummary:
        by_engine = defaultdict(list)
        for user in sorted(done):
            for found in done[user].passes:
                by_engine[found.engine].append(found)
        results = [
            _row(engine, users, metric, number)
            for metric in ("distinct_traits", "raw_traits")
            for engine, users in by_engine.items()
            for number in range(1, PASSES + 1)
        ]
        notes = self.population.notes(self.spec.users)
        if len(done) < len(self.cohort):
            notes.append(f"These results cover {len(done):,} of the {len(self.cohort):,} users.")
        if invalid := sum(found.invalid[-1] for users in by_engine.values() for found in users):
            notes.append(
                f"{invalid:,} passes gave an unusable reply, and count as finding nothing."
            )
        return StudySummary(cohort=self.tested(done), results=results, notes=notes)

    def workloads(self, done: Mapping[str, PassesUnit]) -> Sequence[Workload]:
        users = self.remaining(done)
        settings = self.spec.profile
        loads = []
        for spec in (engine for engine in self.engines if engine.paid):
            profiler = self.context.profiler(spec, settings)
            stored = sum(bool(profiler.stored_profile(user)) for user in users)
            if calls := PASSES * len(users) - stored * min(PASSES, settings.passes):
                items = self.context.dataset
                window = settings.window + profiler.settings.standouts
                loads.append(workload(spec, "extract", calls, catalogue=items, window=window))
        return loads

    def _pools(self, spec: EngineSpec, user: str) -> list[tuple[RawTrait, ...] | InvalidReply]:
        profiler = self.context.profiler(spec, self.spec.profile)

        def one_pass(number: int) -> tuple[RawTrait, ...] | InvalidReply:
            try:
                return profiler.raw_pool(user, number)
            except InvalidReply as error:
                return error

        return profiler.engine.map(one_pass, range(1, PASSES + 1))

    def _distinct(self, pools: Sequence[Sequence[RawTrait]]) -> list[int]:
        """After each pass, the traits that differ from all before them in subject or direction.

        One reader judges every engine's traits, so that their counts compare.
        """
        reader = self.context.reader
        texts = [trait.text for pool in pools for trait in pool]
        if not texts:
            return [0] * len(pools)
        directions = np.array([reader.read(text).direction for text in texts])
        same = (reader.similarity(texts, texts) >= SAME_SUBJECT) & (
            directions[:, None] == directions
        )
        new = ~np.tril(same, -1).any(axis=1)
        return [int(new[:end].sum()) for end in accumulate(map(len, pools))]


def _row(engine: str, users: Sequence[PassCounts], metric: str, number: int) -> Score:
    counts = [getattr(found, metric)[number - 1] for found in users]
    estimate = mean_of(counts)
    low, high = estimate.interval if len(counts) > 1 else (None, None)
    return Score(
        engine=engine,
        method="apg",
        condition=str(number),
        metric=metric,
        mean=rounded(estimate.value),
        low=None if low is None else rounded(max(0, low)),
        high=None if high is None else rounded(high),
        users=len(counts),
        invalid=sum(found.invalid[number - 1] for found in users),
    )
