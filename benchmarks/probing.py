"""How often joint and single probing verify real and idle traits, and the calls that they take.

python -m benchmarks.probing [--seeds 100]
"""

import argparse
from collections import Counter

from core.stats.intervals import wilson
from tests.doubles.noisy import NoisyAgent, probing_trials
from tests.doubles.tangled import TangledAgent, gated, in_threes, vetoed

AGENTS = {
    "additive, 6 of 12 real": (NoisyAgent, 6, "ranking"),
    "additive, 9 of 12 real": (NoisyAgent, 9, "ranking"),
    "additive, choosing a set": (NoisyAgent, 6, "discrimination"),
    "three times the noise": (lambda: NoisyAgent(noise=1.5), 6, "ranking"),
    "interacting": (lambda: NoisyAgent(interacting=True), 6, "ranking"),
    "interacting, 9 of 12 real": (lambda: NoisyAgent(interacting=True), 9, "ranking"),
    "interacting, choosing a set": (lambda: NoisyAgent(interacting=True), 6, "discrimination"),
    "gated, 9 of 12 real": (lambda: TangledAgent(gated), 9, "ranking"),
    "in threes, 9 of 12 real": (lambda: TangledAgent(in_threes), 9, "ranking"),
    "vetoed, 9 of 12 real": (lambda: TangledAgent(vetoed), 9, "ranking"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--probing", nargs="+", default=["joint", "single"])
    given = parser.parse_args()
    for name, (agent, real, task) in AGENTS.items():
        for probing in given.probing:
            verified, calls = probing_trials(agent, real, task, given.seeds, probing)
            shares = []
            for kind, count in (("likes", real), ("idle", 12 - real)):
                low, high = wilson(verified[kind], tried := count * given.seeds)
                shares.append(f"{verified[kind] / tried:.1%} ({low:.1%} to {high:.1%})")
            taken = dict(sorted(Counter(calls).items()))
            print(
                f"{name}, {probing}: real {shares[0]}, idle {shares[1]}, calls {taken}", flush=True
            )


if __name__ == "__main__":
    main()
