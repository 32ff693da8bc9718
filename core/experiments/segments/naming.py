"""What sets each segment apart, and the name that says so."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...domain import Profile
from ...reading import TraitReader, category_words, stems
from .results import Hallmark
from .tastes import Feature, TasteReader

_HELD = 0.15  # the weight, in a row of length 1, at which a user counts as having a taste
_LEAST_GAP = 0.1  # between the members' share and the others'
_NAMING_SHARE = 0.4  # a name must be true of at least this share of the members
_BRAND_SHARE = 2 / 3  # and a brand's of this share, since it reads as a fact about them all
_SECOND = 0.45  # a second taste joins the name with this much of the first one's lead
_MARKS = 6
_LONGEST = 28  # characters, for two topics in one name
_PRICES = {"low": "budget", "high": "premium"}


@dataclass(frozen=True, slots=True)
class Difference:
    """A taste in which a segment differs from the other users.

    `lead` is the members' mean weight less the others', and is negative for a dislike.
    """

    feature: Feature
    lead: float
    inside: float
    outside: float

    @property
    def mark(self) -> Hallmark:
        label = f"{'Drawn to' if self.lead > 0 else 'Avoids'} {_words(self.feature)}"
        return Hallmark(label=label, inside=self.inside, outside=self.outside)


def _words(feature: Feature) -> str:
    kind, name = feature
    return {
        "category": category_words([name]),
        "era": f"releases of the {name}s",
        "price": f"{_PRICES.get(name)} prices",
        "word": f"titles with “{name}”",
    }.get(kind, name)


def favourites(profile: Profile, reader: TraitReader, most: int = 3) -> list[str]:
    """Name the tastes that one profile speaks for most."""
    weights = TasteReader(reader).weights(profile)
    found: list[Feature] = []
    for feature in sorted(weights, key=lambda feature: (-weights[feature], feature))[: 4 * most]:
        if weights[feature] > 0 and not any(_overlap(feature, other) for other in found):
            found.append(feature)
    return [_words(feature) for feature in sorted(found[:most], key=lambda f: f.kind == "era")]


def differences(
    rows: np.ndarray, members: np.ndarray, features: Sequence[Feature]
) -> list[Difference]:
    """List the tastes that set a segment's members apart, the largest lead first."""
    if members.all():
        return []  # there is nobody to differ from
    inside = rows[members]
    outside = rows[~members]
    leads = inside.mean(axis=0) - outside.mean(axis=0)
    found: list[Difference] = []
    for at in np.argsort(-abs(leads), kind="stable"):
        held = [float((np.sign(leads[at]) * p[:, at] >= _HELD).mean()) for p in (inside, outside)]
        repeats = any(_overlap(features[at], other.feature) for other in found)
        if held[0] - held[1] >= _LEAST_GAP and not repeats:
            found.append(Difference(features[at], float(leads[at]), *held))
    return found[:_MARKS]


def _overlap(feature: Feature, earlier: Feature) -> bool:
    """The word "nail" adds nothing to the category Nails."""
    ours = set(stems(feature.name))
    theirs = set(stems(earlier.name))
    return "word" in (feature.kind, earlier.kind) and (ours <= theirs or theirs <= ours)


def names(segments: Sequence[Sequence[Difference]], people: str) -> list[str]:
    """Give each segment a name of its own. `people` is what users are called, such as fans."""
    given: list[str] = []
    for own in segments:
        likes = [d for d in own if d.lead > 0 and d.inside >= _NAMING_SHARE]
        likes = [d for d in likes if d.feature.kind != "brand" or d.inside >= _BRAND_SHARE]
        # "Children fans" would misread, so such a category is the last resort.
        likes = [d for d in likes if category_words([d.feature.name]) == d.feature.name] or likes
        main = [d.feature for d in likes if d.lead >= _SECOND * likes[0].lead]
        options = [_name(main, people), _name([d.feature for d in likes], people)]
        options += [f"{options[0]} {n}" for n in range(2, len(segments) + 2)]
        given.append(next(name for name in options if name not in given))
    return given


def _name(likes: Sequence[Feature], people: str) -> str:
    """Such as "1990s Action and Thriller fans"."""
    decades = sorted([f.name for f in likes if f.kind == "era"][:2])
    era = " and ".join(f"{decade}s" for decade in decades)
    price = next((_PRICES[f.name] for f in likes if f.kind == "price"), "")
    topics = [f for f in likes if f.kind not in ("era", "price")][:2]
    brands = [f.name for f in topics if f.kind == "brand"]
    kinds = [f.name for f in topics if f.kind != "brand"]
    # "Nail Polish" already says "Nails".
    kinds = [k for k in kinds if not any(set(stems(k)) < set(stems(other)) for other in kinds)]
    if len(both := " and ".join(kinds)) > _LONGEST or "&" in both:
        both = kinds[0]
    if kinds:
        words = [price, era, *brands, both, people]
    elif brands:
        words = [price, " and ".join(brands), "loyalists"]
    elif era:
        words = ["Fans of the", era]
    else:
        words = [price, "shoppers"] if price else ["Mixed tastes"]
    name = " ".join(filter(None, words))
    return name[0].upper() + name[1:]
