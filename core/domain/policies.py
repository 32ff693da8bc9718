"""What the counterfactual experiments found: which trait drives which step."""

from dataclasses import dataclass
from typing import Literal

from .decisions import Decision, Question, Step

Verdict = Literal["verified", "inconclusive", "no effect"]


@dataclass(frozen=True, slots=True)
class Trial:
    """The agent's decision on one probe (an index into `Policy.probes`) with one trait changed."""

    probe: int
    after: Decision


@dataclass(frozen=True, slots=True)
class Attribution:
    """How much one trait affects one step of the decision path.

    `effect` is the mean change of the step's output (0 to 1) when the trait is perturbed, and
    `placebo` the mean change between reruns of the unchanged profile. `changed` is the share of
    probes on which the output moved, `direct` the share on which this step was the first to move.
    `example` is the probe that shows the cell best.

    In joint probing, `effect` is how far negating the trait moves an item on average, `placebo` is
    the same for calls split by chance, and `p` is the step's. `changed` and `direct` are 0 or 1.
    """

    trait: str
    step: str
    effect: float
    placebo: float
    changed: float
    direct: float
    example: int | None = None
    p: float | None = None


@dataclass(frozen=True, slots=True)
class Counterfactual:
    """The experiment on one trait. `p` is None where no test was needed or possible.

    `probes` counts the usable trials and `invalid` the unusable replies; `trials` keeps those
    that an attribution gives as its example.
    """

    trait: str
    variant: str
    verdict: Verdict
    p: float | None
    probes: int
    invalid: int = 0
    trials: tuple[Trial, ...] = ()
    calls: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Policy:
    """Which traits drive each decision step, for one profile and task. It is stage 3's result.

    `before` holds the unchanged profile's decision on each probe. `attached` maps a step id to
    the ids of its traits. `invalid` counts every unusable reply met on the way.

    There is no `before`, and there are no trials, from an engine that decides in arrays, which
    can be asked again, or from joint probing, which never asks the unchanged profile. `calls` has
    the keys of joint probing's calls.
    """

    id: str
    profile: str
    task: str
    engine: str
    path: tuple[Step, ...]
    attached: dict[str, tuple[str, ...]]
    attributions: tuple[Attribution, ...]
    counterfactuals: tuple[Counterfactual, ...]
    probes: tuple[Question, ...]
    before: tuple[Decision, ...]
    invalid: int = 0
    probing: str = "single"
    calls: tuple[str, ...] = ()
