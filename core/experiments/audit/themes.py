"""Grouping a cohort's traits into themes: those that say the same, however they are worded."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...reading import category_words
from ...reading.grammar.cues import find_cues, masked
from ...reading.words import stem, stems_of, words
from .claims import Claim, ClaimReader, broad

# The least cosine similarity that counts as a match:
_ALIKE = 0.5  # between two traits
_CENTRAL = 0.58  # between a trait and its group's centroid
_RELATED = 0.3  # between two traits' subjects
_DISLIKE = -0.2  # a liking above this says that items are rarely picked, not disliked


@dataclass(frozen=True, slots=True)
class Theme:
    """Traits that say the same. `members` are their positions in the list that was grouped."""

    label: str
    members: tuple[int, ...]
    users: int


def find_themes(traits: Sequence[tuple[str, str]], reader: ClaimReader) -> list[Theme]:
    """Group (user, text) pairs, commonest first. A trait joins a theme for each of its subjects."""
    claims = [reader.claim(text) for _, text in traits]
    named: dict[Hashable, list[int]] = defaultdict(list)
    labels: dict[Hashable, Counter[tuple[str, str]]] = defaultdict(Counter)
    loose: dict[int, list[int]] = defaultdict(list)
    for number, claim in enumerate(claims):
        keys = dict(_named_themes(claim))
        for key, label in keys.items():
            named[key].append(number)
            labels[key][label] += 1
        if not keys:
            loose[_side(claim)].append(number)
    groups = [(_label(labels[key]), members) for key, members in named.items()]
    for numbers in loose.values():
        groups += _by_meaning(numbers, claims, reader)
    themes = [
        Theme(label, tuple(members), len({traits[n][0] for n in members}))
        for label, members in groups
    ]
    return sorted(themes, key=lambda theme: (-theme.users, theme.label))


def _side(claim: Claim) -> int:
    """Give the pool in which a trait is clustered: 1 for likes, -1 for dislikes, 0 for unclear.

    A trait that was not understood counts as a like, unless it names a category or a brand. Those
    are pooled apart, or their common phrasing would attract vague traits that belong elsewhere.
    """
    if claim.direction:
        return claim.direction
    return 0 if claim.subjects else 1


def _label(said: Counter[tuple[str, str]]) -> str:
    """Label a theme by its commonest wording. If "rarely picks" and dislike mix, it says both."""
    (stance, about), _ = said.most_common(1)[0]
    if len({stance for stance, _ in said}) > 1:
        stance = "Rarely picks or is put off by"
    return f"{stance} {about}".strip()


def _named_themes(claim: Claim) -> Iterator[tuple[Hashable, tuple[str, str]]]:
    """Yield a key and a (stance, subject) label for each subject that the catalogue can name."""
    if style := claim.style:
        if style.aspect == "level":
            level = {1: "Rates generously", -1: "Rates harshly", 0: "Rates much like the crowd"}
            yield ("level", style.generosity), ("", level[style.generosity])
        else:
            yield (style.aspect, style.spread), ("", claim.text)
        return
    if not claim.direction:
        return
    stance = "Drawn to"
    if claim.direction < 0:
        stance = "Put off by" if claim.liking <= _DISLIKE else "Rarely picks"
    for subject in claim.subjects:
        named = broad(subject)
        if named.loose:
            continue
        label = ""
        if named.kind == "year":
            label = "releases from " + subject.label.rpartition("from ")[2]
        elif subject.loose or named.kind == "category":
            label = category_words(named.categories)
        yield (claim.direction < 0, named), (stance, label or subject.label)


def _topic(claim: Claim) -> str:
    """Strip a trait to its topic: no verb of liking, no stop words, no word for "item".

    Unlike the reader's subject, this keeps vague words, since "a good story" has no others.
    """
    text = claim.text
    empty = stems_of("fillers") | stems_of("things")
    for cue in find_cues(masked(text))[:1]:
        text = text[: cue.start] + text[cue.end :]
    return " ".join(word for word in words(text) if stem(word) not in empty) or claim.text


def _by_meaning(
    numbers: list[int], claims: Sequence[Claim], reader: ClaimReader
) -> Iterator[tuple[str, list[int]]]:
    """Cluster traits by their embeddings, and yield each cluster's label and members.

    It is greedy: take the wording with the most neighbours, with those, and repeat on the rest.
    """
    holders: dict[str, list[int]] = defaultdict(list)
    for number in numbers:
        holders[claims[number].text].append(number)
    groups = list(holders.values())
    sizes = np.array([len(group) for group in groups])
    # Both are embedded: a topic is often a single word, and a sentence mostly stock phrasing.
    subjects = reader.vectors([_topic(claims[group[0]]) for group in groups])
    wholes = subjects + reader.vectors(list(holders))
    wholes /= np.maximum(np.linalg.norm(wholes, axis=1, keepdims=True), 1e-9)
    near = [
        np.flatnonzero((subjects @ subject >= _RELATED) & (wholes @ whole >= _ALIKE))
        for subject, whole in zip(subjects, wholes, strict=True)
    ]
    free = np.ones(len(groups), bool)
    for centre in np.argsort([-sizes[row].sum() for row in near], kind="stable"):
        if not free[centre]:
            continue
        neighbours = near[centre]
        taken = np.union1d(neighbours[free[neighbours]], [centre])
        # The centroid of several wordings is nearer to their meaning than any one of them.
        centroid = wholes[taken].sum(axis=0)
        close = wholes @ centroid >= _CENTRAL * np.linalg.norm(centroid)
        related = (subjects @ subjects[taken].T).max(axis=1) >= _RELATED
        taken = np.union1d(taken, np.flatnonzero(free & close & related))
        free[taken] = False
        members = sorted(number for wording in taken for number in groups[wording])
        yield claims[groups[centre][0]].text, members
