"""Closeness in meaning, measured from the middle of the catalogue.

Any two titles of one shop are alike. Taking the average title away leaves what sets them apart.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from .embeddings import WIDTH, Embedder
from .vocabulary import Vocabulary, text_of
from .words import stems

_TITLES_AVERAGED = 96
_WORDS_AVERAGED = 48
_HOLDERS_READ = 8
_THEME_CANDIDATES = 200
_THEME_REFERENCE = 288
_THEMES = 70


class Meaning:
    def __init__(self, vocabulary: Vocabulary, embedder: Embedder) -> None:
        self._vocabulary, self.embedder = vocabulary, embedder
        self.title = lru_cache(maxsize=30_000)(self._title)
        self.word = lru_cache(maxsize=10_000)(self._word)
        self.theme = lru_cache(maxsize=10_000)(self._theme)
        self._stacked = lru_cache(maxsize=64)(self._stack)
        self.topicality = lru_cache(maxsize=20_000)(self._topicality)

    def closeness(self, vector: np.ndarray, titles: Sequence[str]) -> list[float]:
        # Summed row by row, so that a title's place in the matrix cannot change the last digit.
        return list((self._stacked(tuple(titles)) * vector).sum(axis=1).tolist())

    def usual_spread(self, theme: str) -> float:
        """How far the closeness of any title to the theme strays from zero."""
        return float((self._reference[1] @ self.theme(theme)).std())

    @cached_property
    def _reference(self) -> tuple[np.ndarray, np.ndarray]:
        """Evenly spaced items of the sample: their positions and their vectors."""
        size = len(self._vocabulary.items)
        positions = np.arange(0, size, max(1, size // _THEME_REFERENCE))
        return positions, self._stack(tuple(self._text(n) for n in positions.tolist()))

    def _stack(self, titles: tuple[str, ...]) -> np.ndarray:
        return np.array([self.title(title) for title in titles], np.float32).reshape(-1, WIDTH)

    @cached_property
    def themes(self) -> dict[str, np.ndarray]:
        """Common title words that also describe titles in which they do not occur."""
        vocabulary = self._vocabulary
        terms = [t for t in vocabulary.common_terms if vocabulary.telling(t)][:_THEME_CANDIDATES]
        positions, titles = self._reference
        reach = {}
        for term in terms:
            spelt, others = (
                vocabulary.spelling(term),
                titles[~np.isin(positions, vocabulary.terms[term])],
            )
            if len(others) > 20:
                # A true theme's titles lie where the word itself points.
                meant, used = others @ self.word(spelt), others @ self._usage(term)
                reach[spelt] = float(np.mean(meant * used)) * len(vocabulary.terms[term]) ** 0.35
        best = sorted(reach, key=lambda spelt: -reach[spelt])[:_THEMES]
        return {spelt: self.theme(spelt) for spelt in best}

    def _theme(self, text: str) -> np.ndarray:
        """Halfway between what the words mean and how this catalogue's titles use them."""
        term = " ".join(stems(text))
        if len(self._vocabulary.terms.get(term, ())) < 3:
            return self.word(text)
        return _unit(self.word(text) + self._usage(term))

    def _usage(self, term: str) -> np.ndarray:
        return _unit(np.sum([self.title(title) for title in self._holders(term)], axis=0))

    def _holders(self, term: str) -> list[str]:
        holders = self._vocabulary.terms.get(term, [])
        spread = holders[:: max(1, len(holders) // _HOLDERS_READ)]
        return [self._text(n) for n in spread[:_HOLDERS_READ]]

    def _topicality(self, term: str) -> float:
        """How much titles with the term are about it: high for "vampire", low for "great"."""
        titles = self._holders(term)
        if not titles:
            return 0.0
        return float(np.mean(self.closeness(self.word(self._vocabulary.spelling(term)), titles)))

    def _text(self, position: int) -> str:
        return text_of(self._vocabulary.items[position])

    def _title(self, text: str) -> np.ndarray:
        if not text:
            return np.zeros(WIDTH, np.float32)
        return _unit(self.embedder.vector(text) - self._average_title)

    def _word(self, text: str) -> np.ndarray:
        return _unit(self.embedder.vector(text.lower()) - self._average_word)

    @cached_property
    def _average_title(self) -> np.ndarray:
        return self._average([text_of(item) for item in self._vocabulary.items], _TITLES_AVERAGED)

    @cached_property
    def _average_word(self) -> np.ndarray:
        vocabulary = self._vocabulary
        common = vocabulary.common_terms[:_THEME_CANDIDATES]
        return self._average([vocabulary.spelling(term) for term in common], _WORDS_AVERAGED)

    def _average(self, texts: list[str], count: int) -> np.ndarray:
        texts = [text for text in texts if text]
        if len(texts) < 10:
            return np.zeros(WIDTH, np.float32)
        return self.embedder.vectors(texts[:: max(1, len(texts) // count)]).mean(axis=0)


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / max(float(np.linalg.norm(vector)), 1e-6)
