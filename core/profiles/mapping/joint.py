"""Joint probing: mapping traits to steps in few calls, each negating about half the traits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...domain import (
    Attribution,
    Counterfactual,
    Decision,
    InvalidReply,
    Persona,
    Policy,
    Question,
    Scale,
    Step,
    StepOutput,
    Trait,
    Verdict,
    rng_for,
)
from ...engines import Engine, Variant
from ..settings import ProfileSettings
from .design import CALLS, draw_design
from .placebo import ALPHA
from .randomisation import Contrast, Observed, contrasts, p_values

# A second look is a second chance to pass by luck, so the two share alpha.
_FIRST_LOOK = 0.8
_BORDERLINE = 0.08  # a trait's p up to which the further probes are worth their calls
_FEWEST_USABLE = 6


@dataclass(frozen=True, slots=True)
class _Finding:
    """One trait's contrasts by probe, and the test on them."""

    contrasts: Mapping[int, Contrast]
    p: float | None = None
    by_step: tuple[float, ...] = ()

    @property
    def verdict(self) -> Verdict:
        if self.contrasts and all(c.idle for c in self.contrasts.values()):
            return "no effect"
        return "verified" if self.p is not None and self.p <= ALPHA else "inconclusive"

    @property
    def moved(self) -> list[int]:
        """The steps that a verified trait moves: at least the one with the best evidence."""
        if self.verdict != "verified":
            return []
        return [n for n, p in enumerate(self.by_step) if p <= max(ALPHA, min(self.by_step))]

    def acts_at(self, step: int) -> bool:
        """Whether the trait is attached to the step. An inconclusive one is attached to all."""
        return self.verdict == "inconclusive" or step in self.moved


def map_jointly(
    engine: Engine,
    traits: Sequence[Trait],
    path: tuple[Step, ...],
    probes: Sequence[Question],
    settings: ProfileSettings,
) -> Policy:
    """Test all traits at once on the probes, and attach each to the steps that it moves.

    The further probes are asked only if some trait's p-value is borderline after the first ones.
    """
    first, most = (min(n, len(probes)) for n in settings.probe_counts(engine.deterministic))
    ids = [trait.id for trait in traits]
    perturbed = dict(zip(ids, engine.map(lambda t: _perturb(engine, t), traits), strict=True))
    variants = {t: made.text for t, made in perturbed.items() if isinstance(made, Variant)}
    experiment = _JointExperiment(
        engine, Persona(tuple(traits), path), variants, probes, settings.seed
    )
    if variants:
        experiment.look(range(first), _FIRST_LOOK if most > first else 1)
    if most > first and any(ALPHA < (f.p or 1) <= _BORDERLINE for f in experiment.found.values()):
        experiment.look(range(first, most), 1 - _FIRST_LOOK)

    found = {t: experiment.found.get(t, _Finding({})) for t in ids}
    return Policy(
        id="",
        profile="",
        task=probes[0].task,
        engine=engine.name,
        path=path,
        attached={s.id: tuple(t for t in ids if found[t].acts_at(n)) for n, s in enumerate(path)},
        attributions=tuple(cell for t in ids for cell in _cells(t, found[t], path)),
        counterfactuals=tuple(
            Counterfactual(
                trait=t,
                variant=variants.get(t, ""),
                verdict=found[t].verdict,
                p=found[t].p,
                probes=len(found[t].contrasts),
                invalid=int(t not in variants),
                calls=perturbed[t].calls,
            )
            for t in ids
        ),
        probes=tuple(probes[: len(experiment.decisions) // CALLS]),
        before=(),
        invalid=len(ids) - len(variants) + sum(bool(d.invalid) for d in experiment.decisions),
        probing="joint",
        calls=tuple(key for decision in experiment.decisions for key in decision.calls),
    )


def both_ways(
    engine: Engine, traits: Sequence[Trait], policy: Policy, cell: Attribution, seed: int
) -> tuple[list[StepOutput], list[StepOutput]]:
    """Give a cell's step in the calls on its example probe: with the trait as it is, and negated.

    They are the very calls that the policy was made from, so a cache of calls has them all.
    """
    variants = {tested.trait: tested.variant for tested in policy.counterfactuals if tested.variant}
    persona = Persona(tuple(traits), policy.path)
    experiment = _JointExperiment(engine, persona, variants, policy.probes, seed)
    probe = cell.example or 0
    design = draw_design(len(variants), experiment.rng(probe))
    decisions = engine.map(experiment.decide, [(probe, n, row) for n, row in enumerate(design)])
    step = [step.id for step in policy.path].index(cell.step)
    kept: list[StepOutput] = []
    negated: list[StepOutput] = []
    for decision, sign in zip(decisions, design[:, list(variants).index(cell.trait)], strict=True):
        if not decision.invalid:
            (negated if sign > 0 else kept).append(decision.steps[step])
    return kept, negated


class _JointExperiment:
    """Joint probing of one profile. `variants` has each trait's negated text, by its id."""

    def __init__(
        self,
        engine: Engine,
        persona: Persona,
        variants: Mapping[str, str],
        probes: Sequence[Question],
        seed: int,
    ) -> None:
        self._engine = engine
        self._persona = persona
        self._variants = variants
        self._probes = probes
        self._seed = seed
        self._seen: dict[int, Observed] = {}
        self.decisions: list[Decision] = []
        self.found = {trait: _Finding({}) for trait in variants}

    def look(self, span: range, share: float) -> None:
        """Decide these probes, and test every trait on all so far at this `share` of alpha."""
        rngs = {p: self.rng(p) for p in span}
        designs = {p: draw_design(len(self._variants), rngs[p]) for p in span}
        asks = [(p, n, row) for p in span for n, row in enumerate(designs[p])]
        self.decisions += self._engine.map(self.decide, asks)
        for probe in span:
            if seen := self._observed(probe, designs[probe]):
                self._seen[probe] = seen
        if not self._seen:
            return
        for column, (trait, earlier) in enumerate(self.found.items()):
            found = contrasts(list(self._seen.values()), column, rngs[span[0]])
            p, by_step = p_values(found)
            adjusted = round(min(p / share, earlier.p or 1.0), 5)
            by_probe = dict(zip(self._seen, found, strict=True))
            self.found[trait] = _Finding(by_probe, adjusted, tuple(map(float, by_step)))

    def rng(self, probe: int) -> np.random.Generator:
        """Make the generator that a probe's design is the first draw of."""
        return rng_for(self._seed, self._probes[probe].key, "joint")

    def decide(self, ask: tuple[int, int, np.ndarray]) -> Decision:
        """Make one call, given its probe, its number and its row of the design."""
        probe, number, row = ask
        pairs = zip(self._variants.items(), row, strict=True)
        persona = _with_texts(self._persona, dict(variant for variant, sign in pairs if sign > 0))
        return self._engine.decide(persona, self._probes[probe], repeat=f"joint {number}")

    def _observed(self, probe: int, design: np.ndarray) -> Observed | None:
        decisions = self.decisions[probe * CALLS : (probe + 1) * CALLS]
        usable = np.array([not decision.invalid for decision in decisions])
        if usable.sum() < _FEWEST_USABLE:
            return None
        path = self._persona.path
        question = self._probes[probe]
        outputs = [
            [_standing(step, given, question) for step, given in zip(path, d.steps, strict=True)]
            for d in decisions
            if not d.invalid
        ]
        return Observed(design, usable, np.array(outputs, dtype=float))


def _perturb(engine: Engine, trait: Trait) -> Variant | InvalidReply:
    try:
        return engine.perturb(trait)
    except InvalidReply as error:
        return error


def _with_texts(persona: Persona, texts: Mapping[str, str]) -> Persona:
    traits = tuple(replace(t, text=texts.get(t.id, t.text)) for t in persona.traits)
    return replace(persona, traits=traits)


def _standing(step: Step, output: StepOutput, question: Question) -> list[float]:
    """Where each candidate stands in a step's output, on a range of 1. An absent one is last."""
    items = [item.id for item in question.candidates]
    if step.output == "number":
        scale = question.scale or Scale(1, 5)
        return [output.ratings.get(item, scale.low) / (scale.high - scale.low) for item in items]
    if step.output == "set":
        return [float(item in output.items) for item in items]
    last = max(len(items) - 1, 1)
    return [output.items.index(item) / last if item in output.items else 1.0 for item in items]


def _cells(trait: str, found: _Finding, path: tuple[Step, ...]) -> list[Attribution]:
    if not found.contrasts:
        return []
    probes = list(found.contrasts)
    each = found.contrasts.values()
    effect = np.mean([c.shift for c in each], axis=0)
    if found.verdict == "no effect":
        effect = np.zeros_like(effect)
    chance = np.mean([c.chance for c in each], axis=0)
    clearest = np.argmax([c.scores[0, 0] for c in each], axis=0)
    return [
        Attribution(
            trait=trait,
            step=step.id,
            effect=round(min(float(effect[n]), 1.0), 4),
            placebo=round(min(float(chance[n]), 1.0), 4),
            changed=float(n in found.moved),
            direct=float([n] == found.moved[:1]),
            example=probes[clearest[n]],
            p=round(found.by_step[n], 5),
        )
        for n, step in enumerate(path)
    ]
