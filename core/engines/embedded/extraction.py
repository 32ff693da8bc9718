"""The first stage of building a profile: each pass over the window proposes raw traits.

Passes differ as a language model's samples would. Each weights the events at random, has its own
focus, and uses its own wording.
"""

from collections import Counter
from collections.abc import Sequence

from ...domain import Event, RawTrait, latest_events, rng_for
from ...reading import TraitReader
from ...reading.engagement import as_levels
from . import tuning
from .findings import Finding
from .neighbourhoods import find_neighbourhoods
from .own_history import statistics_of
from .phrasing import describe_style, readable, sentence

# For each pass, multipliers on the weights of findings: the first favours broad tastes, the second
# specific ones, and the third prices, dislikes, ratings and weak tastes.
_FOCUSES: tuple[dict[str, float], ...] = (
    {"category": 3.0, "year": 1.5, "pair": 0.5},
    {"brand": 3.0, "phrase": 3.0, "pair": 4.0, "open range": 0.3},
    {"price": 2.0, "attitude": 3.0, "weak": 3.0},
)
_ASPECTS = ("level", "steps", "spread")  # the aspect of rating style that each pass describes


def extract(
    given: Sequence[Event], reader: TraitReader, number: int, seed: int
) -> tuple[RawTrait, ...]:
    """Return the raw traits of the pass with this `number`, which counts from 1."""
    events = latest_events(given)
    if not events:
        return ()
    variant = (number - 1) % len(_FOCUSES)
    # A Bayesian bootstrap: every event keeps some weight, so a pass never invents an absence.
    bootstrap = rng_for(seed, "extract", number).gamma(tuning.BOOTSTRAP_SHAPE, size=len(events))
    window = statistics_of(given, reader, bootstrap.tolist())
    findings = window.findings(every_era=True)
    eras = [finding for finding in findings if finding.subject.is_era]
    others = [finding for finding in findings if not finding.subject.is_era]
    if eras:  # they overlap, so each pass takes a different one
        others.append(eras[variant % len(eras)])
    groups = [neighbourhood.findings for neighbourhood in find_neighbourhoods(window)]
    groups += [[finding] for finding in _diverse(others, _FOCUSES[variant])]

    traits = []
    for group in groups[: tuning.TASTES_PER_PASS]:
        if readable(group, reader, variant):
            traits.append((sentence(group, variant), group[0].evidence))
    traits += [(held.opinion.text, held.evidence) for held in window.opinions]
    if style := describe_style(events, reader.catalogue, brief=variant > 0):
        rated = tuple(dict.fromkeys(event.item.id for event in events if event.rating is not None))
        traits.append((style.get(_ASPECTS[variant], style["level"]), rated))
    return tuple(
        RawTrait(f"r{number}.{n}", as_levels(text, reader.catalogue.scale), evidence)
        for n, (text, evidence) in enumerate(traits, 1)
    )


def _diverse(findings: list[Finding], focus: dict[str, float]) -> list[Finding]:
    """Pick greedily by weight, discounting the kinds of finding that are already picked."""
    kinds: Counter[str] = Counter()

    def priority(finding: Finding) -> float:
        subject = finding.subject
        tags = {
            subject.kind: True,
            "attitude": finding.against or finding.liking,
            "open range": subject.kind == "year" and not subject.is_era,
            "weak": 0 < finding.affinity < 0.16,
        }
        value = finding.weight * tuning.REPEAT_DISCOUNT ** kinds[subject.kind]
        for name, applies in tags.items():
            if applies:
                value *= focus.get(name, 1.0)
        return value

    picked: list[Finding] = []
    while findings and len(picked) < tuning.TASTES_PER_PASS:
        best = max(findings, key=priority)
        picked.append(best)
        findings = [finding for finding in findings if finding is not best]
        kinds[best.subject.kind] += 1
    return picked
