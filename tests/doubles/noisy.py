"""An agent that follows known traits, ignores the others, and never answers quite the same."""

import numpy as np

from core.domain import Decision, Item, Question, StepOutput, derive_seed, rng_for
from core.engines import Variant


def probes(task, count, seed):
    candidates = tuple(Item(str(n)) for n in range(10))
    return [Question(task, candidates, f"{seed}-{n}", picks=3) for n in range(count)]


class NoisyAgent:
    """A trait that starts with "likes" gives each item a fixed pull; any other does nothing.

    `from_step` is the first step that traits act on. Every `broken`th reply is unusable.
    """

    name = identity = "noisy"

    def __init__(self, noise=0.5, from_step=0, broken=0):
        self.noise, self.from_step, self.broken = noise, from_step, broken
        self.deterministic = not noise
        self.asked = 0

    def map(self, work, inputs):
        return [work(value) for value in inputs]

    def perturb(self, trait):
        return Variant(f"not {trait.text}")

    def decide(self, persona, question, *, repeat=""):
        self.asked += 1
        texts = [trait.text for trait in persona.traits]
        if self.broken and derive_seed(texts, question.key, repeat) % self.broken == 0:
            return Decision(invalid="garbled")
        size = len(question.candidates)
        pull = np.zeros(size)
        for text in texts:
            subject = text.removeprefix("not ")
            if subject.startswith("likes"):
                sign = 1 if subject == text else -1
                pull += sign * rng_for(subject, question.key).normal(size=size)
        slips = rng_for(texts, question.key, repeat).normal(
            0, self.noise, (len(persona.path), size)
        )
        steps = []
        for n, step in enumerate(persona.path):
            scores = slips[n] + pull * (n >= self.from_step)
            order = tuple(question.candidates[i].id for i in np.argsort(-scores, kind="stable"))
            steps.append(StepOutput(step.id, order[:3] if step.output == "set" else order))
        return Decision(steps[-1].items, steps=tuple(steps))
