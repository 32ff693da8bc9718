"""Noisy agents whose traits combine in ways other than those of `noisy`."""

import numpy as np

from core.domain import Decision, StepOutput, rng_for
from tests.doubles.noisy import NoisyAgent


def gated(signs, pulls):
    """A liking acts only while the third before it is not negated."""
    return (signs * (np.roll(signs, 3) > 0)) @ pulls[0]


def in_threes(signs, pulls):
    """Each three likings add a pull of their own, whose direction depends on all three."""
    return signs @ pulls[0] + (signs * np.roll(signs, 1) * np.roll(signs, 2))[::3] @ pulls[1, ::3]


def vetoed(signs, pulls):
    """An item is as good as the liking that it suits least."""
    return 3 * (signs[:, None] * pulls[0]).min(axis=0)


class TangledAgent(NoisyAgent):
    """It ranks by `combine`, given each liking's sign and two sets of pulls on the items."""

    def __init__(self, combine):
        super().__init__()
        self.combine = combine

    def decide(self, persona, question, *, repeat=""):
        self.asked += 1
        texts, ids = [t.text for t in persona.traits], [c.id for c in question.candidates]
        signs = np.array([-1 if t.startswith("not ") else 1 for t in texts if "likes" in t])
        pulls = rng_for("tangled", question.key).normal(size=(2, len(signs), len(ids)))
        pull, slips = self.combine(signs, pulls), rng_for(texts, question.key, repeat)
        steps = []
        for step in persona.path:
            order = np.argsort(slips.normal(0, self.noise, len(ids)) - pull)
            steps.append(StepOutput(step.id, tuple(ids[n] for n in order)))
        return Decision(steps[-1].items, steps=tuple(steps))
