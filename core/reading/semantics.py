"""Compares words and titles by meaning, with sentence embeddings centred on one catalogue.

Any two titles of one shop are alike. Subtracting the mean embedding leaves what sets them apart.
"""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from .embeddings import WIDTH, Embedder
from .knowledge import unit
from .vocabulary import Vocabulary, text_of
from .words import stems

# Embedding is slow, so every mean is taken over a sample of about this size.
_TITLES_AVERAGED = 96
_WORDS_AVERAGED = 48
_TITLES_PER_TERM = 8
_THEME_REFERENCE = 288  # titles that a theme is compared with

_THEME_CANDIDATES = 200  # the commonest terms, among which themes are looked for
_THEMES = 70


class SemanticSpace:
    """The embeddings of one catalogue's titles, words and themes.

    A theme is a word that describes a kind of item, such as "vampire". `title`, `word` and `theme`
    each give a text's centred unit vector. They and `topicality` are the cached forms of the
    methods of those names.
    """

    def __init__(self, vocabulary: Vocabulary, embedder: Embedder) -> None:
        self._vocabulary = vocabulary
        self.embedder = embedder
        self.title = lru_cache(maxsize=30_000)(self._title)
        self.word = lru_cache(maxsize=10_000)(self._word)
        self.theme = lru_cache(maxsize=10_000)(self._theme)
        self._stacked = lru_cache(maxsize=64)(self._stack)
        self.topicality = lru_cache(maxsize=20_000)(self._topicality)

    def closeness(self, vector: np.ndarray, titles: Sequence[str]) -> list[float]:
        """Return the cosine between a unit vector and each title."""
        # Summed row by row, so that a title's place in the matrix cannot change the last digit.
        return list((self._stacked(tuple(titles)) * vector).sum(axis=1).tolist())

    def baseline_sd(self, theme: str) -> float:
        """Return the standard deviation of a theme's cosine with the catalogue's titles."""
        return float((self._reference[1] @ self.theme(theme)).std())

    @cached_property
    def _reference(self) -> tuple[np.ndarray, np.ndarray]:
        """Evenly spaced items of the sample: their positions and their vectors."""
        size = len(self._vocabulary.items)
        positions = np.arange(0, size, max(1, size // _THEME_REFERENCE))
        return positions, self._stack(tuple(self._text(n) for n in positions.tolist()))

    def _stack(self, titles: tuple[str, ...]) -> np.ndarray:
        self.embedder.load(filter(None, titles))
        return np.array([self.title(title) for title in titles], np.float32).reshape(-1, WIDTH)

    @cached_property
    def themes(self) -> dict[str, np.ndarray]:
        """The catalogue's themes and their vectors.

        They are the common title words that also describe titles in which they do not occur.
        """
        vocabulary = self._vocabulary
        terms = [term for term in vocabulary.common_terms if vocabulary.is_informative(term)]
        positions, titles = self._reference
        scores = {}
        for term in terms[:_THEME_CANDIDATES]:
            word = vocabulary.spelling(term)
            containing = vocabulary.terms[term]
            others = titles[~np.isin(positions, containing)]
            if len(others) > 20:
                # For a real theme, titles near the word are also near the titles that contain it.
                to_word = others @ self.word(word)
                to_titles = others @ self._centroid(term)
                scores[word] = float(np.mean(to_word * to_titles)) * len(containing) ** 0.35
        best = sorted(scores, key=lambda word: -scores[word])[:_THEMES]
        return {word: self.theme(word) for word in best}

    def _theme(self, text: str) -> np.ndarray:
        """The mean of the words' own embedding and that of the titles that contain them."""
        term = " ".join(stems(text))
        if len(self._vocabulary.terms.get(term, ())) < 3:
            return self.word(text)
        return unit(self.word(text) + self._centroid(term))

    def _centroid(self, term: str) -> np.ndarray:
        return unit(self._stack(tuple(self._titles_with(term))).sum(axis=0))

    def _titles_with(self, term: str) -> list[str]:
        containing = self._vocabulary.terms.get(term, [])
        spread = containing[:: max(1, len(containing) // _TITLES_PER_TERM)]
        return [self._text(n) for n in spread[:_TITLES_PER_TERM]]

    def _topicality(self, term: str) -> float:
        """How much titles with the term are about it: high for "vampire", low for "great"."""
        titles = self._titles_with(term)
        if not titles:
            return 0.0
        return float(np.mean(self.closeness(self.word(self._vocabulary.spelling(term)), titles)))

    def _text(self, position: int) -> str:
        return text_of(self._vocabulary.items[position])

    def _title(self, text: str) -> np.ndarray:
        if not text:
            return np.zeros(WIDTH, np.float32)
        return unit(self.embedder.vector(text) - self._average_title)

    def _word(self, text: str) -> np.ndarray:
        return unit(self.embedder.vector(text.lower()) - self._average_word)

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
