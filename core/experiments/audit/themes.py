"""Traits that say the same thing across a cohort, however they are worded."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...reading import category_words
from ...reading.cues import find_cues, masked
from ...reading.words import stem, stems_of, words
from .claims import Claim, ClaimReader, broad

# Cosines: between two wordings, from a wording to its group's middle, and between two subjects.
_ALIKE, _CENTRAL, _RELATED = 0.5, 0.58, 0.3
_DISLIKE = -0.2  # a liking above this speaks only of choosing


@dataclass(frozen=True, slots=True)
class Theme:
    """`members` are positions in the list of traits that was grouped."""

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
    """A trait that was not understood counts as a liking, unless it names a category or brand.

    Those are kept apart, since their sentence frames would draw vague traits away from their like.
    """
    return claim.direction or (0 if claim.subjects else 1)


def _label(said: Counter[tuple[str, str]]) -> str:
    """The commonest wording. Not choosing something is never passed off as disliking it."""
    (stance, about), _ = said.most_common(1)[0]
    if len({stance for stance, _ in said}) > 1:
        stance = "Rarely picks or is put off by"
    return f"{stance} {about}".strip()


def _named_themes(claim: Claim) -> Iterator[tuple[Hashable, tuple[str, str]]]:
    """For each theme, its key and its label as a stance and a subject."""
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
        if not (named := broad(subject)).loose:
            plain = subject.loose or named.kind == "category"
            label = category_words(named.categories) if plain else ""
            if named.kind == "year":
                label = "releases from " + subject.label.rpartition("from ")[2]
            yield (claim.direction < 0, named), (stance, label or subject.label)


def _topic(claim: Claim) -> str:
    """The text without its attitude, its small words and its word for an item.

    The reader also drops vague words, as in "a good story". Here they are all that is said.
    """
    text, empty = claim.text, stems_of("fillers") | stems_of("things")
    for cue in find_cues(masked(text))[:1]:
        text = text[: cue.start] + text[cue.end :]
    return " ".join(word for word in words(text) if stem(word) not in empty) or claim.text


def _by_meaning(
    numbers: list[int], claims: Sequence[Claim], reader: ClaimReader
) -> Iterator[tuple[str, list[int]]]:
    """Take the wording with the most neighbours, with them, and repeat on what is left."""
    holders: dict[str, list[int]] = defaultdict(list)
    for number in numbers:
        holders[claims[number].text].append(number)
    groups = list(holders.values())
    sizes = np.array([len(group) for group in groups])
    # A subject alone is often one bare word, and a sentence alone is mostly its frame.
    subjects = reader.vectors([_topic(claims[group[0]]) for group in groups])
    wholes = subjects + reader.vectors(list(holders))
    wholes /= np.maximum(np.linalg.norm(wholes, axis=1, keepdims=True), 1e-9)
    near = [
        np.flatnonzero((subjects @ subject >= _RELATED) & (wholes @ whole >= _ALIKE))
        for subject, whole in zip(subjects, wholes, strict=True)
    ]
    free = np.ones(len(groups), bool)
    for centre in np.argsort([-sizes[row].sum() for row in near], kind="stable"):
        if free[centre]:
            taken = np.union1d(near[centre][free[near[centre]]], [centre])
            # The middle of several wordings is nearer to their meaning than any one of them.
            middle = wholes[taken].sum(axis=0)
            close = wholes @ middle >= _CENTRAL * np.linalg.norm(middle)
            related = (subjects @ subjects[taken].T).max(axis=1) >= _RELATED
            taken = np.union1d(taken, np.flatnonzero(free & close & related))
            free[taken] = False
            yield claims[groups[centre][0]].text, sorted(n for at in taken for n in groups[at])
