"""The baselines' fixed forms, each filled from the same measurements as the method's traits."""

from collections.abc import Sequence
from statistics import fmean, pstdev

from ...domain import Trait
from ...reading.subjects import Subject
from ...reading.vocabulary import is_format
from ...reading.words import listed, quoted
from .findings import Finding, WindowStatistics, crowd_rating
from .neighbourhoods import find_neighbourhoods
from .phrasing import readable, subject_words
from .proposals import propose_themes

_BROAD = 8
_TASTES = 5
_VERBS = ((0.45, "I love"), (0.24, "I enjoy"), (0.15, "I often pick"), (0.0, "I sometimes pick"))


def recagent(window: WindowStatistics) -> tuple[Trait, ...]:
    """Personality from a closed list, interests among eight broad categories, and roles.

    Where the catalogue has no categories, the themes of its titles take their place.
    """
    broad = [name for name in window.catalogue.top_categories if not is_format(name)][:_BROAD]
    measured = [window.measure(Subject(categories=(name,))) for name in broad]
    measured = measured or list(map(window.measure, propose_themes(window.items, window.matcher)))
    liked = sorted((f for f in measured if f and f.affinity > 0), key=lambda f: -f.weight)[:5]
    interests = [(f.subject.loose or f.subject.categories[0], f.evidence) for f in liked]
    if broad and not interests:
        commonest = max(broad, key=lambda name: sum(name in i.categories for i in window.items))
        interests = [(commonest, tuple(i.id for i in window.items if commonest in i.categories))]
    level, spread = _rating_habits(window)
    varied = len({name for item in window.items for name in item.categories}) > 0.7 * len(
        window.items
    )
    writes = any(event.review for event in window.events)
    adjectives = ["adventurous" if varied else "practical"]
    adjectives += ["optimistic"] * (level > 0.06) + ["analytical"] * (level < -0.06)
    adjectives += ["independent"] * (spread > 0.26) + ["outgoing"] * writes
    roles = ["watcher", *["explorer"] * varied, *["critic"] * (level < -0.06), *["poster"] * writes]
    everything = tuple(dict.fromkeys(item.id for item in window.items))
    lines = [(f"Personality: {', '.join(adjectives)}", everything)]
    if interests:
        cited = tuple(dict.fromkeys(item for _, evidence in interests for item in evidence))
        lines.append((f"Interests: {', '.join(name for name, _ in interests)}", cited))
    lines.append((f"Roles: {', '.join(roles)}", everything))
    return tuple(Trait(f"t{n}", text, evidence=cited) for n, (text, cited) in enumerate(lines, 1))


def agent4rec(window: WindowStatistics) -> tuple[Trait, ...]:
    """Five first-person tastes with a rationale: the strongest findings, of whatever kind."""
    found = [one.findings for one in find_neighbourhoods(window)]
    found += [
        [finding]
        for finding in window.findings()
        if finding.subject.kind != "pair" or window.has_interaction(finding.subject)
    ]
    found = [findings for findings in found if readable(findings, window.reader)]
    return tuple(
        Trait(f"t{n}", _taste(findings, window), evidence=findings[0].evidence)
        for n, findings in enumerate(found[:_TASTES], 1)
    )


def _taste(findings: Sequence[Finding], window: WindowStatistics) -> str:
    first = findings[0]
    about = subject_words([finding.subject for finding in findings])
    if first.affinity > 0:
        text = f"{next(verb for least, verb in _VERBS if first.affinity > least)} {about}"
        verdict = ", but I rate them low" if first.liking < 0 else ", and I rate them highly"
        text += verdict if first.liking else ""
    elif not first.liking:
        return f"I {'almost never' if first.affinity < -0.7 else 'rarely'} pick {about}"
    else:
        against = "really dislike" if first.liking <= -1 else "dislike"
        text = f"I {against if first.liking < 0 else 'especially enjoy'} {about}"
    cited = (item for item in window.items if item.id in first.evidence and item.title)
    titles = list(dict.fromkeys(filter(None, map(window.matcher.knowledge.name, cited))))[-2:]
    if not titles or first.subject.example:
        return text
    return f"{text}, because of items like {listed(list(map(quoted, titles)))}"


def _rating_habits(window: WindowStatistics) -> tuple[float, float]:
    """The user's distance from the crowd and spread of ratings, as shares of the scale."""
    scale = window.catalogue.scale
    mean = window.catalogue.mean_rating
    if scale is None or mean is None:
        return 0.0, 0.0
    rated = [(e.rating, crowd_rating(e, mean)) for e in window.events if e.rating is not None]
    if not rated:
        return 0.0, 0.0
    span = scale.high - scale.low or 1.0
    return fmean(a - b for a, b in rated) / span, pstdev([a for a, _ in rated]) / span
