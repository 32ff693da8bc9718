"""Mapping traits to steps (stage 3b): negate one trait, decide again, and see what moves."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...domain import (
    Attribution,
    Counterfactual,
    Decision,
    InvalidReply,
    Persona,
    Policy,
    Question,
    Step,
    Trait,
    Trial,
    Verdict,
    rng_for,
)
from ...engines import Engine, Variant
from ..settings import ProfileSettings
from .change import step_changes
from .joint import map_jointly
from .placebo import ALPHA, placebo_p


def map_traits(
    engine: Engine,
    traits: Sequence[Trait],
    path: tuple[Step, ...],
    probes: Sequence[Question],
    settings: ProfileSettings,
) -> Policy:
    """Test every trait on the probes, and attach each to the steps that it moves.

    Joint probing is handed to `map_jointly`. In single probing, all traits get the first probes,
    and those that are still inconclusive get the rest in a second round. The caller fills in the
    policy's `id` and `profile`.
    """
    if settings.is_joint(engine.deterministic):
        return map_jointly(engine, traits, path, probes, settings)
    first, most = (min(n, len(probes)) for n in settings.probe_counts(engine.deterministic))
    rounds = [span for span in (range(first), range(first, most)) if span]
    experiment = _SingleExperiment(
        engine, Persona(tuple(traits), path), probes, settings, len(rounds)
    )
    subjects = engine.map(experiment.subject, traits)
    pending = [subject for subject in subjects if subject.variant]
    for span in rounds:
        if pending:
            experiment.run(pending, span)
            pending = [subject for subject in pending if subject.verdict == "inconclusive"]

    cells = {s.trait.id: experiment.attributions(s) for s in subjects}
    steps = {s.trait.id: experiment.steps_of(s, cells[s.trait.id]) for s in subjects}
    return Policy(
        id="",
        profile="",
        task=probes[0].task,
        engine=engine.name,
        path=path,
        attached={step.id: tuple(t for t in steps if step.id in steps[t]) for step in path},
        attributions=tuple(cell for row in cells.values() for cell in row),
        counterfactuals=tuple(s.record(cells[s.trait.id]) for s in subjects),
        probes=tuple(probes[: len(experiment.controls)]),
        before=tuple(control.typical for control in experiment.controls),
        invalid=sum(s.invalid for s in subjects) + sum(c.invalid for c in experiment.controls),
    )


@dataclass
class _Control:
    """The placebo on one probe: the unchanged profile's usable runs, and their distances."""

    runs: list[Decision]
    distances: np.ndarray
    centre: int
    typical: Decision
    invalid: int

    @cached_property
    def noise(self) -> np.ndarray:
        """The mean distance between two unchanged runs, at each step."""
        pairs = len(self.runs) * (len(self.runs) - 1)
        return self.distances.sum(axis=(0, 1)) / max(pairs, 1)

    def joined_by(self, distances: np.ndarray) -> np.ndarray:
        """Extend the array of distances with one more run, which comes last."""
        joined = np.pad(self.distances, ((0, 1), (0, 1), (0, 0)))
        joined[-1, :-1] = joined[:-1, -1] = distances
        return joined


@dataclass
class _Subject:
    """One trait under test. `distances` has, by probe, its run's distance to each control run."""

    trait: Trait
    variant: Variant | None
    calls: tuple[str, ...]
    invalid: int = 0
    after: dict[int, Decision] = field(default_factory=dict)
    distances: dict[int, np.ndarray] = field(default_factory=dict)
    verdict: Verdict = "inconclusive"
    p: float | None = None

    def record(self, cells: Sequence[Attribution]) -> Counterfactual:
        examples = sorted({cell.example for cell in cells if cell.example is not None})
        return Counterfactual(
            trait=self.trait.id,
            variant=self.variant.text if self.variant else "",
            verdict=self.verdict,
            p=self.p,
            probes=len(self.after),
            invalid=self.invalid,
            trials=tuple(Trial(probe, self.after[probe]) for probe in examples),
            calls=self.calls,
        )


@dataclass
class _SingleExperiment:
    """Single probing of one profile, in `looks` rounds."""

    engine: Engine
    persona: Persona
    probes: Sequence[Question]
    settings: ProfileSettings
    looks: int
    controls: list[_Control] = field(default_factory=list)

    @property
    def any_change_counts(self) -> bool:
        return self.engine.deterministic or self.settings.rule == "any-change"

    def subject(self, trait: Trait) -> _Subject:
        try:
            variant = self.engine.perturb(trait)
        except InvalidReply as error:
            return _Subject(trait, None, error.calls, invalid=1)
        return _Subject(trait, variant, variant.calls)

    def run(self, subjects: Sequence[_Subject], span: range) -> None:
        """Decide the probes in `span`, unchanged and with each subject changed, all at once."""
        reruns = range(self.settings.unchanged_runs(self.engine.deterministic))
        asks = [(self.persona, p, f"placebo {n}") for p in span for n in reruns]
        for subject in subjects:
            persona = self._perturbed(subject)
            asks += [(persona, p, "counterfactual") for p in span]
        decisions = iter(self.engine.map(self._decide, asks))
        for probe in span:
            self.controls.append(self._control(probe, [next(decisions) for _ in reruns]))
        for subject in subjects:
            for probe in span:
                self._observe(subject, probe, next(decisions))
            self._judge(subject)

    def attributions(self, subject: _Subject) -> list[Attribution]:
        """Measure a trait's effect on each step, over the probes that it was tested on."""
        path = self.persona.path
        probes = list(subject.distances)
        if not probes:
            return []
        effect = np.mean([np.add.reduce(d) / len(d) for d in subject.distances.values()], axis=0)
        placebo = np.mean([self.controls[p].noise for p in probes], axis=0)
        moves = self._moves(subject)
        moved = moves > 0
        first = moved & (moved.cumsum(axis=1) == 1)
        # A change is at most 1, so adding `first` prefers a probe where the effect was direct.
        best = (moves + first).argmax(axis=0)
        changed = moved.mean(axis=0)
        direct = first.mean(axis=0)
        return [
            Attribution(
                trait=subject.trait.id,
                step=step.id,
                effect=round(float(effect[n]), 4),
                placebo=round(float(placebo[n]), 4),
                changed=round(float(changed[n]), 4),
                direct=round(float(direct[n]), 4),
                example=probes[best[n]],
            )
            for n, step in enumerate(path)
        ]

    def steps_of(self, subject: _Subject, cells: Sequence[Attribution]) -> list[str]:
        """List the steps to attach a trait to. An inconclusive trait goes to all of them."""
        if subject.verdict == "no effect":
            return []
        if subject.verdict == "inconclusive":
            return [step.id for step in self.persona.path]
        moved = [cell for cell in cells if cell.changed]
        above_noise = [cell for cell in moved if cell.effect > cell.placebo]
        return [cell.step for cell in above_noise or moved]

    def _perturbed(self, subject: _Subject) -> Persona:
        assert subject.variant
        changed = replace(subject.trait, text=subject.variant.text)
        traits = tuple(changed if t.id == changed.id else t for t in self.persona.traits)
        return replace(self.persona, traits=traits)

    def _decide(self, ask: tuple[Persona, int, str]) -> Decision:
        persona, probe, repeat = ask
        return self.engine.decide(persona, self.probes[probe], repeat=repeat)

    def _changes(self, probe: int, first: Decision, second: Decision) -> list[float]:
        return step_changes(self.persona.path, first, second, self.probes[probe].scale)

    def _control(self, probe: int, decisions: list[Decision]) -> _Control:
        runs = [decision for decision in decisions if not decision.invalid]
        distances = np.zeros((len(runs), len(runs), len(self.persona.path)))
        for i in range(len(runs)):
            for j in range(i):
                distances[i, j] = distances[j, i] = self._changes(probe, runs[i], runs[j])
        centre = int(distances.sum(axis=(1, 2)).argmin()) if runs else 0
        typical = (runs or decisions)[centre]
        return _Control(runs, distances, centre, typical, len(decisions) - len(runs))

    def _observe(self, subject: _Subject, probe: int, decision: Decision) -> None:
        runs = self.controls[probe].runs
        if decision.invalid:
            subject.invalid += 1
        elif runs:
            subject.after[probe] = decision
            subject.distances[probe] = np.array([self._changes(probe, r, decision) for r in runs])

    def _moves(self, subject: _Subject) -> np.ndarray:
        """By probe and step, the change from the most typical unchanged run."""
        return np.array([d[self.controls[p].centre] for p, d in subject.distances.items()])

    def _judge(self, subject: _Subject) -> None:
        if not subject.distances:
            return
        if not self._moves(subject).any():
            subject.verdict = "no effect"
        elif self.any_change_counts:
            subject.verdict = "verified"
        else:
            joined = [self.controls[p].joined_by(d) for p, d in subject.distances.items()]
            rng = rng_for(self.settings.seed, self.probes[0].key, subject.trait.id)
            # A second round is a second chance to pass by luck, so each look gets half of alpha.
            subject.p = round(min(1.0, placebo_p(joined, rng) * self.looks), 5)
            subject.verdict = "verified" if subject.p <= ALPHA else "inconclusive"
