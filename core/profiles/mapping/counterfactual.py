"""Mapping traits to steps (stage 3b): negate one trait, decide again, and see what moves."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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
from ...engines import Engine, Variant, decides_in_arrays
from ..settings import ProfileSettings
from .attribution import attributions_of, example_probes, moved_steps
from .change import step_changes
from .in_arrays import map_in_arrays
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

    Joint probing is handed to `map_jointly`, and an engine that decides in arrays to
    `map_in_arrays`. Otherwise all traits get the first probes, and those that are still
    inconclusive get the rest in a second round. The caller fills in the policy's `id` and
    `profile`.
    """
    if settings.is_joint(engine.deterministic):
        return map_jointly(engine, traits, path, probes, settings)
    first, most = (min(n, len(probes)) for n in settings.probe_counts(engine.deterministic))
    persona = Persona(tuple(traits), path)
    if traits and decides_in_arrays(engine):
        return map_in_arrays(engine, persona, probes[:first])
    rounds = [span for span in (range(first), range(first, most)) if span]
    experiment = _SingleExperiment(engine, persona, probes, settings, len(rounds))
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
        return Counterfactual(
            trait=self.trait.id,
            variant=self.variant.text if self.variant else "",
            verdict=self.verdict,
            p=self.p,
            probes=len(self.after),
            invalid=self.invalid,
            trials=tuple(Trial(probe, self.after[probe]) for probe in example_probes(cells)),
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
            assert subject.variant
            persona = self.persona.reworded(subject.trait.id, subject.variant.text)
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
        effects = np.array([np.add.reduce(d) / len(d) for d in subject.distances.values()])
        placebo = np.mean([self.controls[p].noise for p in probes], axis=0)
        moves = self._moves(subject)
        [row] = attributions_of(
            [subject.trait.id], path, probes, moves[None], effects[None], placebo
        )
        return row

    def steps_of(self, subject: _Subject, cells: Sequence[Attribution]) -> list[str]:
        """List the steps to attach a trait to. An inconclusive trait goes to all of them."""
        if subject.verdict == "no effect":
            return []
        if subject.verdict == "inconclusive":
            return [step.id for step in self.persona.path]
        return moved_steps(cells)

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
