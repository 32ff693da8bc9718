"""The subjects worth measuring in a window: whatever its items have, and what they lack."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from ...domain import Item
from ...reading.matching import Matcher
from ...reading.subjects import OPEN, Subject
from ...reading.vocabulary import is_format, text_of, tokenise
from ...reading.words import empty_stems, stems, stems_of, word_list, words
from . import tuning

_LARGEST = 20  # categories measured even when absent, to find aversions
_THEMES = 8
_NAMING_WORDS = 12  # a title's first words say what the item is; any more are there to sell it
_ONE_MAKER = 0.6  # the share of a term's titles that makes it one maker's product line
_ERA_COVERAGE = (0.6, 0.8)  # an era is the shortest span of years with this share of the items


@lru_cache(maxsize=16)
def propose_subjects(items: tuple[Item, ...], matcher: Matcher) -> list[Subject]:
    """Cached, because every pass over one window starts from the same subjects."""
    return list(dict.fromkeys(_subjects(items, matcher)))


def _subjects(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    vocabulary = matcher.vocabulary
    if any(item.categories for item in items):
        own = [name for item in items for name in item.categories]
        for name in [*own, *vocabulary.main_categories[:_LARGEST]]:
            if name in vocabulary.categories and not is_format(name):
                yield Subject(categories=(name,))
        yield from _pairs(items, matcher)
    for brand in (item.brand for item in items if item.brand in vocabulary.brands):
        # Sellers with no maker to name put "Unknown", or the category.
        if brand.casefold() not in word_list("nobody") and brand not in vocabulary.categories:
            yield Subject(brand=brand)
    yield from _eras(items)
    yield from _prices(items, matcher)
    yield from _phrases(items, matcher)


def _pairs(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    known = matcher.vocabulary.categories
    counts: Counter[Subject] = Counter()
    for item in items:
        names = sorted(
            name for name in item.categories[:8] if name in known and not is_format(name)
        )
        counts.update(Subject(categories=pair) for pair in combinations(names, 2))
    for subject, count in counts.items():
        if count > 2:
            share = matcher.share(subject)[0]
            total = matcher.vocabulary.size
            parts = [len(known[name]) / total for name in subject.categories]
            # Names that nearly imply each other, as in a hierarchy, say nothing new together.
            if share < 0.55 * min(parts) and share < 3.5 * math.prod(parts):
                yield subject


def _eras(items: Sequence[Item]) -> Iterator[Subject]:
    years = sorted(item.year for item in items if item.year and 1500 <= item.year < 2100)
    if len(years) < 3:
        return
    for share in _ERA_COVERAGE:
        reach = max(2, round(share * len(years))) - 1
        spans = zip(years, years[reach:], strict=False)
        low, high = min(spans, key=lambda span: (span[1] - span[0], -span[1]))
        yield Subject(years=(min(low, high - 2), high))
    decade = Counter(year // 10 * 10 for year in years).most_common(1)[0][0]
    yield Subject(years=(decade, decade + 9))
    yield Subject(years=(years[-1] + tuning.YEARS_AHEAD, OPEN))
    yield Subject(years=(-OPEN, (years[len(years) // 10] - tuning.YEARS_BEHIND) // 5 * 5 - 1))


def _prices(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    vocabulary = matcher.vocabulary
    if sum(item.price is not None for item in items) >= 3:
        low, high = (vocabulary.quantile("prices", share) for share in (0.33, 0.67))
        if low and high:
            yield Subject(prices=(-OPEN, float(f"{low:.2g}")))
            yield Subject(prices=(float(f"{high:.2g}"), OPEN))


def _phrases(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    """Terms that recur in the titles more than by chance: the best one for each set of titles."""
    vocabulary = matcher.vocabulary
    semantics = matcher.semantics
    items = list({item.id: item for item in items}.values())
    containing: dict[str, list[int]] = {}
    # Makers and categories have traits of their own, which these must not repeat.
    makers = {root for item in items for root in stems(item.brand)}
    named = {root for item in items for name in item.categories for root in stems(name)}
    for n, item in enumerate(items):
        naming = " ".join(item.title.split()[:_NAMING_WORDS]) or text_of(item)
        for term in tokenise(naming).terms:
            if makers.isdisjoint(term.split()) and not named.issuperset(term.split()):
                containing.setdefault(term, []).append(n)
    recurring = []
    for term, own in containing.items():
        known = len(vocabulary.terms.get(term, ()))
        if len(own) < 2 or known <= len(own) or not vocabulary.is_informative(term):
            continue
        expected = len(items) * known / vocabulary.size
        if len(own) < tuning.MIN_TITLES_WITH_WORD and (
            " " not in term or expected > tuning.MAX_EXPECTED_TITLES
        ):
            continue
        if _is_product_line(term, [items[n] for n in own], matcher):
            continue
        topical = semantics.topicality(term) if semantics else 1.0
        if topical > tuning.MIN_TOPICALITY:
            recurring.append((-len(own), " " not in term, -topical, term))
    taken: list[tuple[set[str], list[int]]] = []
    for *_, term in sorted(recurring):
        own = containing[term]
        if any(own == held for _, held in taken):
            continue
        name = _full_name(term, [text_of(items[n]) for n in own], matcher)
        parts = set(stems(name)) - empty_stems()
        if parts.isdisjoint(makers) and not any(parts & others for others, _ in taken):
            taken.append((parts, own))
            yield Subject(phrase=name)


def _is_product_line(term: str, own: list[Item], matcher: Matcher) -> bool:
    """Whether the term only repeats a maker: here it is on one maker's items alone.

    Two words may still name a kind of item, if other makers mostly use them.
    """
    vocabulary = matcher.vocabulary
    makers = {item.brand for item in own} - {""}
    if len(makers) != 1:
        return False
    brands = [brand for n in vocabulary.terms[term] if (brand := vocabulary.items[n].brand)]
    return " " not in term or brands.count(*makers) >= _ONE_MAKER * len(brands)


def _full_name(term: str, titles: list[str], matcher: Matcher) -> str:
    """The longer name that a term belongs to, if it seldom occurs without: "Men of Inked".

    A single word takes any name that all the user's titles give it: "Lord of the Rings".
    """
    vocabulary = matcher.vocabulary
    wanted = tuple(term.split())
    tokens = words(titles[0])
    roots = stems(titles[0])
    containing = vocabulary.terms[term][:40]
    everywhere = [f" {' '.join(stems(text_of(vocabulary.items[n])))} " for n in containing]
    own = [f" {' '.join(stems(title))} " for title in titles]
    at = next(n for n in range(len(roots)) if roots[n : n + len(wanted)] == wanted)
    for size in range(4, len(wanted), -1):
        for start in range(max(0, at + len(wanted) - size), min(at, len(roots) - size) + 1):
            run = f" {' '.join(roots[start : start + size])} "
            spelt = tokens[start : start + size]
            ends = (roots[start], roots[start + size - 1])
            whole = all(end in vocabulary.terms and end not in stems_of("listing") for end in ends)
            usual = sum(run in text for text in everywhere) >= 0.5 * len(everywhere)
            if whole and (usual or len(wanted) == 1) and all(run in text for text in own):
                return _as_written(spelt, titles[0])
    name = _as_written(tokenise(titles[0]).terms[term].split(), titles[0])
    # Half of a compound may say the opposite of the whole: "Sulfate-Free".
    compound = re.search(rf"(?:\w+-)*{re.escape(name)}(?:-\w+)*", titles[0])
    meant = compound and all(f" {' '.join(stems(compound[0]))} " in text for text in own)
    return compound[0] if compound and meant else name


def _as_written(tokens: list[str], title: str) -> str:
    found = re.search(r"[ &-]{1,3}".join(map(re.escape, tokens)), title)
    return (found[0] if found else " ".join(tokens)).removesuffix("'s")


def propose_themes(items: Sequence[Item], matcher: Matcher) -> Iterator[Subject]:
    """The themes that best add up to the mean of the titles' embeddings, by matching pursuit."""
    semantics = matcher.semantics
    titles = [text for item in items if (text := text_of(item))]
    if not semantics or not titles or not semantics.themes:
        return
    names = list(semantics.themes)
    vectors = np.array(list(semantics.themes.values()))
    residual = np.mean([semantics.title(title) for title in titles], axis=0)
    unused = np.ones(len(names), bool)
    for _ in range(min(_THEMES, len(names), 2 * len(titles))):
        fit = np.where(unused, vectors @ residual, -np.inf)
        best = int(fit.argmax())
        unused[best] = False
        residual = residual - tuning.THEME_SHRINKAGE * fit[best] * vectors[best]
        yield Subject(loose=names[best])
