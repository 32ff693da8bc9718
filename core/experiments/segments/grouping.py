"""From profiles to named segments. It reads the traits' words, and no user's events."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...domain import Profile
from ...reading import TraitReader
from .clustering import check, cluster, even_sample, lay_out, nearest
from .naming import differences, names
from .results import Centres, Segment, Structure
from .tastes import Feature, TasteReader, shared_features, taste_matrix, unit_rows

UNPLACED = "other"  # the id of the segment whose profiles name no taste that others share
_FITTED = 5000  # of more users, so many form the segments, and the rest join the nearest


@dataclass(frozen=True)
class Grouping:
    """A cohort divided into segments, the largest first. Every user is in one.

    `tastes` has a row for each of the `users` and a column for each of the `features`. `centres`
    has each segment's mean row.
    """

    segments: list[Segment]
    structure: Structure
    users: list[str]
    features: list[Feature]
    tastes: np.ndarray
    centres: np.ndarray
    reader: TasteReader

    @cached_property
    def segment_of(self) -> dict[str, Segment]:
        return {user: segment for segment in self.segments for user in segment.users}

    def assign(self, profiles: Mapping[str, Profile]) -> dict[str, str]:
        """The id of the nearest segment for each of some other users, or `UNPLACED`."""
        centres = Centres(features=self.features, rows=self.centres.tolist())
        return {user: assign(profile, centres, self.reader) for user, profile in profiles.items()}

    def positions(self) -> dict[str, tuple[float, float]]:
        """Give each user's place on the map."""
        places = lay_out(self.tastes).astype(float).round(3).tolist() if self.users else []
        return {user: (x, y) for user, (x, y) in zip(self.users, places, strict=True)}


def assign(profile: Profile, centres: Centres, reader: TasteReader) -> str:
    """The id of the segment nearest to a profile, or `UNPLACED`."""
    tastes = taste_matrix([reader.weights(profile)], centres.features)
    if not tastes.any():
        return UNPLACED
    return f"s{nearest(unit_rows(tastes), np.array(centres.rows))[0] + 1}"


def find_segments(profiles: Mapping[str, Profile], reader: TraitReader, seed: int = 0) -> Grouping:
    """Group users by their profiles, whichever method or engine wrote them, in whatever order."""
    users = sorted(profiles)
    taste_reader = TasteReader(reader)
    features, tastes = _tastes(users, profiles, taste_reader)
    placed = tastes.any(axis=1)
    ids = np.array(users, object)
    rows = unit_rows(tastes[placed])
    labels, structure, stabilities = _fit(rows, seed)
    order = np.argsort(-np.bincount(labels), kind="stable")
    centres = np.array([rows[labels == label].mean(axis=0) for label in order])
    apart = [differences(rows, labels == label, features) for label in order]
    people = "shoppers" if "price" in reader.catalogue.fields else "fans"
    segments = []
    for n, (label, name) in enumerate(zip(order, names(apart, people), strict=True)):
        members = labels == label
        typical_first = np.argsort(-rows[members] @ centres[n], kind="stable")
        marks = tuple(difference.mark for difference in apart[n])
        segments.append(
            Segment(
                id=f"s{n + 1}",
                name=name if len(order) > 1 else "Everyone",
                users=ids[placed][members][typical_first].tolist(),
                traits=[mark.label for mark in marks],
                marks=marks,
                stability=float(stabilities[label]) if len(order) > 1 else None,
            )
        )
    if rest := ids[~placed].tolist():
        segments.append(Segment(id=UNPLACED, name="No shared taste", users=rest, traits=[]))
    return Grouping(segments, structure, users, features, tastes, centres, taste_reader)


def _tastes(
    users: list[str], profiles: Mapping[str, Profile], reader: TasteReader
) -> tuple[list[Feature], np.ndarray]:
    sample = {at: reader.weights(profiles[users[at]]) for at in even_sample(len(users), _FITTED)}
    features = shared_features(list(sample.values()))
    weights = (sample.get(at) or reader.weights(profiles[user]) for at, user in enumerate(users))
    return features, taste_matrix(weights, features)


def _fit(rows: np.ndarray, seed: int) -> tuple[np.ndarray, Structure, np.ndarray]:
    """Each row's group, whether the groups are real, and each one's stability."""
    sample = even_sample(len(rows), _FITTED)
    fitted = rows[sample]
    labels = cluster(fitted, seed)
    structure, stabilities = check(fitted, labels, seed)
    if len(sample) == len(rows):
        return labels, structure, stabilities
    everyone = nearest(rows, np.array([fitted[labels == k].mean(0) for k in np.unique(labels)]))
    everyone[sample] = labels
    return everyone, structure, stabilities
