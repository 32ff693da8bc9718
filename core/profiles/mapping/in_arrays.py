"""Single probing on an engine that decides in arrays: all negations on all probes at once.

It gives the policy that `counterfactual.py` would, but keeps no decision as an example, since the
engine can be asked again for nothing.
"""

from collections.abc import Sequence

import numpy as np

from ...domain import Attribution, Counterfactual, Decision, Persona, Policy, Question, Trait
from ...engines import ArrayEngine, Engine
from .attribution import attributions_of, moved_steps
from .change import array_changes


def map_in_arrays(engine: ArrayEngine, persona: Persona, probes: Sequence[Question]) -> Policy:
    """Negate each of the persona's traits in turn, and attach it to the steps that change."""
    path = persona.path
    traits = [trait.id for trait in persona.traits]
    variants = [engine.perturb(trait) for trait in persona.traits]
    negated = [persona.reworded(t, v.text) for t, v in zip(traits, variants, strict=True)]
    outcomes = engine.outcomes([persona, *negated], probes)
    scales = [probe.scale for probe in probes]
    changes = [
        array_changes(step.output, values[:1], values[1:], scales)
        for step, values in zip(path, outcomes.steps, strict=True)
    ]
    moves = np.stack(changes, axis=-1)
    rows = attributions_of(traits, path, range(len(probes)), moves, moves, np.zeros(len(path)))

    counterfactuals = [
        Counterfactual(
            trait=trait,
            variant=variant.text,
            verdict="verified" if moved.any() else "no effect",
            p=None,
            probes=len(probes),
            calls=variant.calls,
        )
        for trait, variant, moved in zip(traits, variants, moves, strict=True)
    ]
    steps = {trait: moved_steps(row) for trait, row in zip(traits, rows, strict=True)}
    return Policy(
        id="",
        profile="",
        task=probes[0].task,
        engine=engine.name,
        path=path,
        attached={step.id: tuple(t for t in steps if step.id in steps[t]) for step in path},
        attributions=tuple(cell for row in rows for cell in row),
        counterfactuals=tuple(counterfactuals),
        probes=tuple(probes),
        before=(),
    )


def before_and_after(
    engine: Engine, traits: Sequence[Trait], policy: Policy, cell: Attribution
) -> list[Decision]:
    """Decide a cell's example probe again: unchanged, and with only its trait negated."""
    [tested] = (tested for tested in policy.counterfactuals if tested.trait == cell.trait)
    persona = Persona(tuple(traits), policy.path)
    probe = policy.probes[cell.example or 0]
    negated = persona.reworded(cell.trait, tested.variant)
    return [engine.decide(persona, probe), engine.decide(negated, probe)]
