"""Fills in the profile forms of two published baselines, RecAgent and Agent4Rec.

They use the same measurements as the engine's own traits, so only the form differs.
"""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, pstdev

from ...domain import Trait
from ...domain.wording import listed
from ...reading.subjects import Subject
from ...reading.vocabulary import is_format
from ...reading.words import quoted
from .findings import Finding, WindowStatistics, ratings_and_offsets
from .neighbourhoods import find_neighbourhoods
from .phrasing import readable, subject_words
from .proposals import propose_themes

_BROAD_CATEGORIES = 8  # RecAgent chooses its interests among this many
_INTERESTS = 5
_TASTES = 5
_MOST_LINES = 6
# Agent4Rec's verbs, each with the affinity that a finding must exceed.
_VERBS = ((0.45, "I love"), (0.24, "I enjoy"), (0.15, "I often pick"), (0.0, "I sometimes pick"))


def recagent(window: WindowStatistics) -> tuple[Trait, ...]:
    """Return RecAgent's profile: a personality and roles from fixed lists, and broad interests."""
    level, spread = _rating_habits(window)
    categories = {name for item in window.items for name in item.categories}
    varied = len(categories) > 0.7 * len(window.items)

    adjectives = ["adventurous" if varied else "practical"]
    roles = ["watcher"]
    if varied:
        roles.append("explorer")
    if level > 0.06:
        adjectives.append("optimistic")
    if level < -0.06:
        adjectives.append("analytical")
        roles.append("critic")
    if spread > 0.26:
        adjectives.append("independent")
    if any(event.review for event in window.events):
        adjectives.append("outgoing")
        roles.append("poster")

    everything = tuple(dict.fromkeys(item.id for item in window.items))
    lines = [(f"Personality: {', '.join(adjectives)}", everything)]
    if interests := _interests(window):
        cited = tuple(dict.fromkeys(item for _, evidence in interests for item in evidence))
        lines.append((f"Interests: {', '.join(name for name, _ in interests)}", cited))
    lines.append((f"Roles: {', '.join(roles)}", everything))
    return tuple(Trait(f"t{n}", text, evidence=cited) for n, (text, cited) in enumerate(lines, 1))


def _interests(window: WindowStatistics) -> list[tuple[str, tuple[str, ...]]]:
    """The broad categories that the user favours, each with the ids of the items that show it.

    Where the catalogue has no categories, the themes of its titles take their place.
    """
    names = [name for name in window.catalogue.top_categories if not is_format(name)]
    broad = names[:_BROAD_CATEGORIES]
    if broad:
        subjects = [Subject(categories=(name,)) for name in broad]
    else:
        subjects = list(propose_themes(window.items, window.matcher))
    findings = map(window.measure, subjects)
    liked = [finding for finding in findings if finding and finding.affinity > 0]
    liked.sort(key=lambda finding: -finding.weight)
    if broad and not liked:
        members = {
            name: tuple(item.id for item in window.items if name in item.categories)
            for name in broad
        }
        commonest = max(broad, key=lambda name: len(members[name]))
        return [(commonest, members[commonest])]
    return [
        (finding.subject.loose or finding.subject.categories[0], finding.evidence)
        for finding in liked[:_INTERESTS]
    ]


def agent4rec(window: WindowStatistics) -> tuple[Trait, ...]:
    """Return Agent4Rec's profile: a few tastes and any opinions, in the first person."""
    groups = [neighbourhood.findings for neighbourhood in find_neighbourhoods(window)]
    for finding in window.findings():
        if finding.subject.kind != "pair" or window.has_interaction(finding.subject):
            groups.append([finding])
    groups = [findings for findings in groups if readable(findings, window.reader)]
    room = min(_TASTES, _MOST_LINES - len(window.opinions))
    lines = [(_taste(findings, window), findings[0].evidence) for findings in groups[:room]]
    for held in window.opinions:
        form = "first person" if held.opinion.form == "rating" else held.opinion.form
        lines.append((replace(held.opinion, form=form).text, held.evidence))
    return tuple(Trait(f"t{n}", text, evidence=cited) for n, (text, cited) in enumerate(lines, 1))


def _taste(findings: Sequence[Finding], window: WindowStatistics) -> str:
    """One of Agent4Rec's sentences, such as "I love Crime, because of items like “Heat”"."""
    first = findings[0]
    about = subject_words([finding.subject for finding in findings])
    if first.affinity > 0:
        verb = next(verb for least, verb in _VERBS if first.affinity > least)
        text = f"{verb} {about}"
        if first.liking < 0:
            text += ", but I rate them low"
        elif first.liking > 0:
            text += ", and I rate them highly"
    elif not first.liking:  # no title is a reason for never picking something
        how_often = "almost never" if first.affinity < -0.7 else "rarely"
        return f"I {how_often} pick {about}"
    elif first.liking > 0:
        text = f"I especially enjoy {about}"
    elif first.liking > -1:
        text = f"I dislike {about}"
    else:
        text = f"I really dislike {about}"

    items = window.items if first.liking < 0 else window.examples
    cited = [item for item in items if item.id in first.evidence and item.title]
    names = [window.matcher.knowledge.name(item) for item in cited]
    titles = list(dict.fromkeys(name for name in names if name))
    if not titles or first.subject.example:
        return text
    return f"{text}, because of items like {listed(map(quoted, titles[-2:]))}"


def _rating_habits(window: WindowStatistics) -> tuple[float, float]:
    """The user's distance from the crowd and spread of ratings, as shares of the scale."""
    scale = window.catalogue.scale
    mean = window.catalogue.mean_rating
    if scale is None or mean is None:
        return 0.0, 0.0
    ratings, offsets = ratings_and_offsets(window.events, mean)
    if not ratings:
        return 0.0, 0.0
    span = scale.high - scale.low or 1.0
    return fmean(offsets) / span, pstdev(ratings) / span
