"""Stage 1: one pass over a resampled window, with its own angle and its own voice."""

from collections import Counter
from collections.abc import Sequence

from ...domain import Catalogue, Event, RawTrait, rng_for
from ...reading import tuning
from ...reading.matching import Matcher
from ...reading.style import describe_style
from ...reading.subjects import Subject
from ...reading.vocabulary import short_title
from .findings import Finding, Window
from .phrasing import sentence

_LATEST = 3
# What each pass looks hardest at: the broad picture, the particulars, likes against dislikes.
_LENSES: tuple[dict[str, float], ...] = (
    {"category": 3.0, "year": 1.5, "loose": 1.5, "pair": 0.5},
    {"brand": 3.0, "phrase": 3.0, "pair": 4.0, "bound": 0.3},
    {"price": 2.0, "opinion": 3.0, "slight": 3.0},
)
_ASPECTS = ("level", "steps", "spread")


def extract(
    events: Sequence[Event], catalogue: Catalogue, matcher: Matcher, number: int, seed: int
) -> tuple[RawTrait, ...]:
    if not events:
        return ()
    angle = (number - 1) % len(_LENSES)
    # A Bayesian bootstrap: every event keeps some weight, so a pass never invents an absence.
    emphasis = rng_for(seed, "extract", number).gamma(tuning.STEADINESS, size=len(events))
    window = Window(events, catalogue, matcher, emphasis.tolist())
    findings = window.findings(every_era=True)
    eras = [finding for finding in findings if finding.subject.is_era]
    others = [finding for finding in findings if not finding.subject.is_era]
    picked = _varied(others + eras[angle % max(len(eras), 1) :][:1], _LENSES[angle])
    picked = picked or _examples(window)
    said = [(sentence([finding], angle), finding.evidence) for finding in picked]
    if catalogue.scale and catalogue.mean_rating is not None:
        style = describe_style(events, catalogue.scale, catalogue.mean_rating, brief=angle > 0)
        rated = tuple(dict.fromkeys(e.item.id for e in events if e.rating is not None))
        said += [(style.get(_ASPECTS[angle], style["level"]), rated)] if style else []
    return tuple(RawTrait(f"r{number}.{n}", *trait) for n, trait in enumerate(said, 1))


def _varied(findings: list[Finding], lens: dict[str, float]) -> list[Finding]:
    """The weightiest findings, each counting for less when its kind has been picked already."""
    kinds: Counter[str] = Counter()

    def worth(finding: Finding) -> float:
        subject = finding.subject
        angles = {
            subject.kind: True,
            "opinion": finding.against or finding.liking,
            "bound": subject.kind == "year" and not subject.is_era,
            "slight": 0 < finding.affinity < 0.16,
        }
        value = finding.weight * tuning.VARIETY ** kinds[subject.kind]
        for name, applies in angles.items():
            value *= lens.get(name, 1.0) if applies else 1.0
        return value

    picked: list[Finding] = []
    while findings and len(picked) < tuning.TASTES_A_PASS:
        picked.append(best := max(findings, key=worth))
        findings = [finding for finding in findings if finding is not best]
        kinds[best.subject.kind] += 1
    return picked


def _examples(window: Window) -> list[Finding]:
    """Where nothing general can be said, the latest titles stand for themselves."""
    titles = dict.fromkeys(
        short_title(item.title) for item in window.items[-_LATEST:] if item.title
    )
    return [f for title in titles if (f := window.measure(Subject(example=title)))]
