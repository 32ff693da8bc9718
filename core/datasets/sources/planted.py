"""An invented log whose users' true tastes are known, for checking what a method recovers."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...domain import TraitscopeError, rng_for

_CATEGORIES = (
    *("Strategy", "Party", "Cooperative", "Puzzle", "Trivia", "Racing", "Economic", "Bluffing"),
    *("Dexterity", "Mystery", "Auction", "Storytelling", "Sports", "Horror"),
)
_BRANDS = (
    *("Brindlewick", "Corvanta", "Dunmarrow", "Elsworthy", "Fennigan", "Galdrin", "Hobbleton"),
    *("Istrava", "Jorvell", "Kestrin", "Lumbrook", "Marlowick"),
)
_THEMES = (
    *("Dragon", "Pirate", "Robot", "Castle", "Garden", "Railway", "Volcano", "Circus", "Jungle"),
    *("Wizard", "Glacier", "Bakery"),
)
_SYLLABLES = np.array([onset + vowel for onset in "bdfgklmnprstvz" for vowel in "aeiou"])
_FIRST_YEAR = 1980
_LAST_YEAR = 2019
_STRONG = 3.0
_WEAK = 1.0
_CANDIDATES = 1500  # the items a user chooses among, so that cost does not grow with the catalogue
_START = 1_600_000_000
_DAY = 86_400


@dataclass(frozen=True, slots=True)
class Planted:
    """`tastes` has a row per user and taste: user, field, value, weight, strong.

    `field` is `categories`, `brand` or `title` (a word that titles share). A negative weight is a
    dislike: such items are chosen less often and rated lower. `kinds` has each user's kind
    of player, if there are kinds.
    """

    events: pd.DataFrame
    items: pd.DataFrame
    tastes: pd.DataFrame
    kinds: dict[str, int] = field(default_factory=dict)


def planted(users: int = 300, items: int = 1200, seed: int = 0, kinds: int = 0) -> Planted:
    """Invent a log, in which each user has two strong likes, a strong dislike and two weak tastes.

    With `kinds`, users of one kind of player share the three strong tastes.
    """
    if not 0 <= kinds <= len(_CATEGORIES) // 2:
        raise TraitscopeError(f"There can be up to {len(_CATEGORIES) // 2} kinds of player.")
    if users < 1 or items < 20:
        raise TraitscopeError("A planted dataset needs at least 1 user and 20 items.")
    catalogue, has = _invent_items(items, rng_for(seed, "planted items"))
    rng = rng_for(seed, "planted users")
    features = [
        *(("categories", name) for name in _CATEGORIES),
        *(("brand", name) for name in _BRANDS),
        *(("title", name) for name in _THEMES),
    ]
    quality = rng.normal(0, 0.3, items)
    fame = rng.normal(0, 0.5, items)
    weights = np.array([_STRONG, -_STRONG, -_WEAK, _STRONG, _WEAK])
    tastes = []
    histories = []
    kind_of = {}
    for user in range(users):
        own = rng.choice(len(_CATEGORIES), 3, replace=False)
        others = rng.choice(len(features) - len(_CATEGORIES), 2, replace=False) + len(_CATEGORIES)
        if kinds:
            kind = kind_of[f"u{user + 1}"] = user % kinds
            liked = kind
            disliked = len(_CATEGORIES) - 1 - kind
            maker = len(_CATEGORIES) + kind
            own = np.array([liked, disliked, next(c for c in own if c not in (liked, disliked))])
            others = np.array([maker, next(other for other in others if other != maker)])
        chosen = np.concatenate([own, others])
        tastes += [(f"u{user + 1}", *features[f], w) for f, w in zip(chosen, weights, strict=True)]
        offered = (
            np.arange(items)
            if items <= _CANDIDATES
            else np.unique(rng.integers(items, size=_CANDIDATES))
        )
        affinity = has[offered][:, chosen] * weights
        history = _live(offered, affinity, fame[offered], quality[offered], rng)
        histories.append((np.full(len(history[0]), user + 1), *history))
    who, what, ratings, times = (np.concatenate(column) for column in zip(*histories, strict=True))
    events = pd.DataFrame(
        {
            "user": "u" + pd.Series(who).astype(str),
            "item": catalogue["item"].to_numpy()[what],
            "rating": ratings,
            "time": times,
        }
    )
    table = pd.DataFrame(tastes, columns=["user", "field", "value", "weight"])
    return Planted(
        events, catalogue, table.assign(strong=table["weight"].abs() == _STRONG), kind_of
    )


def _invent_items(count: int, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """The items, and which of the categories, brands and themes each one has."""
    first = rng.integers(len(_CATEGORIES), size=count)
    second = (first + rng.integers(1, len(_CATEGORIES), size=count)) % len(_CATEGORIES)
    second = np.where(rng.random(count) < 0.4, second, first)
    brands = rng.integers(len(_BRANDS), size=count)
    themes = rng.integers(len(_THEMES), size=count)
    places = ["".join(parts).title() for parts in rng.choice(_SYLLABLES, (count, 3))]
    has = np.zeros((count, len(_CATEGORIES) + len(_BRANDS) + len(_THEMES)), bool)
    for feature in (first, second, brands + len(_CATEGORIES), themes + has.shape[1] - len(_THEMES)):
        has[np.arange(count), feature] = True
    catalogue = pd.DataFrame(
        {
            "item": [f"g{number + 1}" for number in range(count)],
            "title": [f"{_THEMES[t]} of {place}" for t, place in zip(themes, places, strict=True)],
            "categories": [
                sorted({_CATEGORIES[a], _CATEGORIES[b]}) for a, b in zip(first, second, strict=True)
            ],
            "brand": [_BRANDS[brand] for brand in brands],
            "year": rng.integers(_FIRST_YEAR, _LAST_YEAR + 1, size=count),
        }
    )
    return catalogue, has


def _live(
    offered: np.ndarray,
    affinity: np.ndarray,
    fame: np.ndarray,
    quality: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One user's items, ratings and times.

    People do try what they dislike, and then rate it low. So one choice in eight is such an item:
    without those, a dislike would leave no trace in a short history.
    """
    size = min(int(rng.integers(30, 71)), len(offered) // 2)
    noise = fame + rng.gumbel(size=len(offered))
    taste = affinity.sum(axis=1)
    disliked = np.flatnonzero(affinity.min(axis=1) == -_STRONG)
    tried = disliked[np.argsort(-noise[disliked])[: size // 8]]
    appeal = taste + noise
    appeal[tried] = np.inf
    picked = rng.permutation(np.argsort(-appeal, kind="stable")[:size])
    enjoyment = np.where(taste < 0, 0.6, 0.4) * taste + quality
    ratings = 3.1 + rng.normal(0, 0.25) + enjoyment[picked] + rng.normal(0, 0.4, size)
    times = _START + np.cumsum(rng.integers(_DAY // 4, 20 * _DAY, size=size))
    return offered[picked], np.clip(np.round(ratings), 1, 5), times
