"""Whether explanations name the traits that matter: `python -m benchmarks.explanations`.

For each of apg's picks, its two strongest traits are switched off and the agent decides again; then
the same with its two weakest, those whose contributions are nearest to zero.
"""

import argparse
import tempfile
from collections.abc import Iterator

import numpy as np

from core.agents.explaining import explain_decision
from core.agents.what_if import what_if
from core.domain import EngineSpec
from core.profiles import Profiler
from core.runs.cohort import draw_cohort
from core.stats.intervals import mean_of, share_interval
from core.tasks import make_instance
from core.workspace import Workspace


def losses(profiler: Profiler, user: str, runs: int, negatives: str) -> Iterator[list[bool]]:
    """For each pick: whether it is lost without its strongest, and without its weakest traits."""
    engine, persona = profiler.engine, profiler.cast(user, "apg", "discrimination").persona
    for run in range(runs):
        question = make_instance(
            profiler.dataset, user, "discrimination", run=run, negatives=negatives
        ).question
        explanation = explain_decision(engine, persona, question)
        for pick in engine.decide(persona, question).items:
            ranked = explanation.of_item(pick)
            pairs = ranked[:2], sorted(ranked, key=lambda one: abs(one.value))[:2]
            edited = (what_if(persona, {one.trait: None for one in pair}) for pair in pairs)
            yield [pick not in engine.decide(without, question).items for without in edited]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=200)
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--negatives", default="contemporary")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        profiler = Workspace(home).lab("movielens-small").profiler(EngineSpec())
        users = draw_cohort(profiler.dataset, options.users)
        lost = np.array(
            [np.mean(list(losses(profiler, u, options.runs, options.negatives)), 0) for u in users]
        )
    print(f"{profiler.engine.name}, {len(users)} users × {options.runs}, {options.negatives}")
    for name, shares in zip(("strongest", "weakest"), lost.T, strict=True):
        low, high = share_interval(mean_of(shares))
        print(f"Lost without its two {name}: {shares.mean():.1%} ({max(low, 0):.1%} to {high:.1%})")
    strongest, weakest = lost.mean(axis=0)
    met = strongest >= max(0.5, 3 * weakest)
    print(f"Target, 50% and three times the weakest: {'met' if met else 'MISSED'}")


if __name__ == "__main__":
    main()
