"""An agent that follows known traits, ignores the others, and never answers quite the same."""

from collections import Counter

import numpy as np

from core.domain import Decision, Item, Question, StepOutput, Trait, derive_seed, rng_for
from core.engines import Variant
from core.profiles import ProfileSettings, map_traits, template_path


def probes(task, count, seed):
    candidates = tuple(Item(str(n)) for n in range(10))
    return [Question(task, candidates, f"{seed}-{n}", picks=3) for n in range(count)]


def probing_trials(make_agent, real, task, seeds, probing):
    """On twelve traits: how many "likes" and "idle" ones were verified, and each seed's calls."""
    texts = [f"{'likes' if n < real else 'idle'} {n}" for n in range(12)]
    traits, settings = [Trait(text, text) for text in texts], ProfileSettings(probing=probing)
    verified, calls = Counter(), []
    for seed in range(seeds):
        agent = make_agent()
        policy = map_traits(agent, traits, template_path(task), probes(task, 8, seed), settings)
        verified.update(
            c.trait.split()[0] for c in policy.counterfactuals if c.verdict == "verified"
        )
        calls.append(agent.asked)
    return verified, calls


class NoisyAgent:
    """A trait that starts with "likes" gives each item a fixed pull; any other does nothing.

    `from_step` is the first step that traits act on. Every `broken`th reply is unusable.
    If `interacting`, a liking pulls half as hard while the one before it is negated, and each pair
    of likings adds a pull of its own, whose direction depends on both.
    """

    name = identity = "noisy"

    def __init__(self, noise=0.5, from_step=0, broken=0, interacting=False):
        self.noise, self.from_step, self.broken = noise, from_step, broken
        self.deterministic = not noise
        self.interacting = interacting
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
        likings = [t for t in texts if t.removeprefix("not ").startswith("likes")]
        signs = [-1 if text.startswith("not ") else 1 for text in likings]
        for n, (text, sign) in enumerate(zip(likings, signs, strict=True)):
            own, paired = rng_for(text.removeprefix("not "), question.key).normal(size=(2, size))
            pull += sign * own * (0.5 if self.interacting and signs[n - 1] < 0 else 1)
            if self.interacting and n % 2:
                pull += sign * signs[n - 1] * paired
        slips = rng_for(texts, question.key, repeat).normal(
            0, self.noise, (len(persona.path), size)
        )
        steps = []
        for n, step in enumerate(persona.path):
            scores = slips[n] + pull * (n >= self.from_step)
            order = tuple(question.candidates[i].id for i in np.argsort(-scores, kind="stable"))
            steps.append(StepOutput(step.id, order[:3] if step.output == "set" else order))
        return Decision(steps[-1].items, steps=tuple(steps))
