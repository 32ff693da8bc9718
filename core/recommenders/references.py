"""References: baselines, such as guessing or popularity, that show what an agent's score means.

They see training events and nothing else. The free ones need no engine.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ..datasets import Dataset
from ..domain import Decision, Question, Unavailable, derive_seed
from .neighbours import neighbours
from .tuned.choices import choice_model
from .tuned.ratings import rating_model

OWN_AVERAGE = "own-average"
FREE_REFERENCES = ("chance", "popularity", "item-knn", "tuned", OWN_AVERAGE)
REFERENCE_ENGINE = "reference"
POSITION_BONUS = 2.0
RATING_BONUS = 0.25

REFERENCES = {
    "chance": "Guesses at random, and so lands near the dotted line, which is its average.",
    "popularity": "Prefers the items with most training events, and rates each at its mean.",
    "item-knn": (
        "Prefers items often seen with the user's training items (cosine), and rates each at its "
        "mean plus the user's offset."
    ),
    "tuned": (
        "A conventional recommender, fitted on training events: a blend of item similarities with "
        "recency for choices, and of means and matrix factorisation for ratings."
    ),
    OWN_AVERAGE: "Gives every item the person's average training rating.",
    "swapped": "APG4RecSim with another user's profile: whatever it scores is not personal.",
    "position-biased": (
        f"The embedded APG4RecSim agent with a bonus of {POSITION_BONUS:g} standard deviations for "
        "the first candidate, falling evenly to none for the last: what position bias looks like."
    ),
}


def references_for(dataset: Dataset) -> list[str]:
    """List the references that apply to the dataset. Most of them need other users' events."""
    if dataset.one_person:
        return ["chance", OWN_AVERAGE]
    return [name for name in REFERENCES if name != OWN_AVERAGE]


def reference_decision(dataset: Dataset, name: str, user: str, question: Question) -> Decision:
    """Answer a question as a free reference does. Which fields are visible makes no difference."""
    ids = [item.id for item in question.candidates]
    if name == "chance":
        scores = _random_scores(question, name)
        if question.scale:
            return _rated(question, _on_scale(question, scores))
        return _best(question, scores)
    if name == OWN_AVERAGE:
        averages = np.full(len(ids), dataset.mean_rating or 0.0)
        if question.scale:
            return _rated(question, averages)
        return _best(question, averages.tolist())
    positions = dataset.positions_of(ids)
    if name == "tuned":
        return _tuned(dataset, user, question, positions)
    if question.output == "number":
        means = np.nan_to_num(dataset.item_ratings[positions], nan=dataset.mean_rating or 0.0)
        offset = _offset(dataset, user) if name == "item-knn" else 0.0
        return _rated(question, means + offset)
    if name == "popularity":
        return _best(question, dataset.popularity[positions].tolist())
    _require_whole(dataset, name)
    return _best(question, neighbours(dataset).scores(dataset.item_positions(user)[0], positions))


def position_biased(question: Question, fair: Mapping[str, float]) -> Decision:
    """Decide from an unbiased agent's scores or ratings, with a bonus for early candidates."""
    values = np.array([fair[item.id] for item in question.candidates])
    earliness = np.linspace(1, 0, len(values))
    if scale := question.scale:
        moved = values + RATING_BONUS * (scale.high - scale.low) * (earliness - earliness.mean())
        return _rated(question, np.array([scale.snap(value) for value in moved.tolist()]))
    return _best(question, (values + POSITION_BONUS * (values.std() or 1) * earliness).tolist())


def _tuned(dataset: Dataset, user: str, question: Question, positions: Sequence[int]) -> Decision:
    _require_whole(dataset, "tuned")
    history = dataset.item_positions(user)[0]
    if question.output != "number":
        return _best(question, choice_model(dataset).scores(history, positions))
    given = dataset.stored_events(user)[0]["rating"][: len(history)].tolist()
    return _rated(question, rating_model(dataset).ratings(history, given, positions))


def _require_whole(dataset: Dataset, name: str) -> None:
    if dataset.partial:
        raise Unavailable(f"{name} needs all of '{dataset.name}', and only a part is here.")


def _random_scores(question: Question, purpose: str) -> list[float]:
    """Give each candidate a seeded number from 0 to 1 that does not depend on its position."""
    return [derive_seed(purpose, question.key, item.id) / 2**60 for item in question.candidates]


def _on_scale(question: Question, shares: Sequence[float]) -> np.ndarray:
    """Map numbers from 0 to 1 to ratings, so that every step of the scale is equally likely."""
    scale = question.scale
    assert scale
    low = scale.low - scale.step / 2
    width = scale.high - scale.low + scale.step
    return np.array([scale.snap(low + share * width) for share in shares])


def _best(question: Question, scores: Sequence[float]) -> Decision:
    """Pick or order the candidates by score, breaking ties at random."""
    ids = [item.id for item in question.candidates]
    ties = _random_scores(question, "tie") if len(set(scores)) < len(ids) else scores
    order = sorted(zip(scores, ties, ids, strict=True), reverse=True)
    return Decision(items=tuple(item for *_, item in order[: question.picks or None]))


def _rated(question: Question, values: np.ndarray) -> Decision:
    scale = question.scale
    assert scale
    ratings = np.clip(values, scale.low, scale.high).round(4).tolist()
    return Decision(ratings={i.id: r for i, r in zip(question.candidates, ratings, strict=True)})


def _offset(dataset: Dataset, user: str) -> float:
    """Return how far above the items' mean ratings the user rates, on average."""
    history = dataset.item_positions(user)[0]
    given = np.array(dataset.stored_events(user)[0]["rating"][: len(history)], float)
    means = [item.rating for item in dataset.items_at(history)]
    gaps = given - np.array(means, float)
    rated = gaps[~np.isnan(gaps)].tolist()
    return sum(rated) / len(rated) if rated else 0.0
