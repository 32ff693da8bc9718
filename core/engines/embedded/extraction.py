"""Stage 1: one pass over a resampled window."""

from collections import Counter
from collections.abc import Sequence

from ...domain import Catalogue, Event, RawTrait, rng_for
from .findings import Finding, Window
from .matching import Matcher
from .phrasing import sentence
from .style import describe_style

_TASTES = 10
# Each pass looks hardest at other things, as three readers of one history would.
_LENSES = (
    {"category": 2.0, "year": 1.5},
    {"brand": 2.0, "phrase": 2.0, "pair": 2.5, "example": 2.0},
    {"price": 2.0, "opinion": 2.5, "example": 1.5},
)
_EXAMPLES_A_TRAIT = 3


def extract(
    events: Sequence[Event], catalogue: Catalogue, matcher: Matcher, number: int, seed: int
) -> tuple[RawTrait, ...]:
    if not events:
        return ()
    rng = rng_for(seed, "extract", number)
    # A Bayesian bootstrap: every event stays, so a pass never invents an absence.
    window = Window(events, catalogue, matcher, rng.gamma(3.0, size=len(events)).tolist())
    lens = _LENSES[(number - 1) % len(_LENSES)]
    findings = window.findings()
    examples = [f for f in findings if f.subject.example]
    groups = [[f] for f in findings if not f.subject.example]
    groups += (
        _alike(examples, window)[(number - 1) % 2 :: 2]
        if len(examples) > 3
        else _alike(examples, window)
    )
    said = [
        (sentence(group), tuple(dict.fromkeys(i for f in group for i in f.evidence)))
        for group in _varied(groups, lens)
    ]
    if catalogue.scale and catalogue.mean_rating is not None:
        style = describe_style(events, catalogue.scale, catalogue.mean_rating)
        aspect = ("level", "steps", "spread")[(number - 1) % 3]
        rated = tuple(dict.fromkeys(e.item.id for e in events if e.rating is not None))
        said += [(style.get(aspect, style["level"]), rated)] if style else []
    return tuple(RawTrait(f"r{number}.{n}", *trait) for n, trait in enumerate(said, 1))


def _varied(groups: list[list[Finding]], lens: dict[str, float]) -> list[list[Finding]]:
    """The weightiest groups, each counting for less when its kind has been picked already."""
    picked: list[list[Finding]] = []
    kinds: Counter[str] = Counter()

    def worth(group: list[Finding]) -> float:
        first = group[0]
        opinion = lens.get("opinion", 1.0) if first.against or first.liking else 1.0
        kind = first.subject.kind
        return sum(f.weight for f in group) * lens.get(kind, 1.0) * opinion * 0.85 ** kinds[kind]

    while groups and len(picked) < _TASTES:
        picked.append(best := max(groups, key=worth))
        groups = [group for group in groups if group is not best]
        kinds[best[0].subject.kind] += 1
    return picked


def _alike(examples: list[Finding], window: Window) -> list[list[Finding]]:
    """Titles in threes, each with those that it resembles most."""
    items = {item.id: item for item in window.items}
    left = sorted(examples, key=lambda f: -list(items).index(f.evidence[0]))
    groups = []
    while left:
        first, *left = left
        near = window.matcher.resemblance(
            first.subject.example, [items[f.evidence[0]] for f in left]
        )
        order = sorted(range(len(left)), key=lambda n: -near[n])[: _EXAMPLES_A_TRAIT - 1]
        groups.append([first, *(left[n] for n in order)])
        left = [f for n, f in enumerate(left) if n not in order]
    return groups
