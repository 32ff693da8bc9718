"""Rating scales: guessed from the ratings, or read from what a person typed."""

import re

import numpy as np

from ...domain import Advice, Levels, Remedy, Scale, TraitscopeError

_STEPS = (1.0, 0.5, 0.25, 0.1)
_USUAL = ((0, 1), (-1, 1), (1, 5), (0, 5), (1, 7), (1, 10), (0, 10), (-10, 10), (0, 100))
_CODES = (99.0, 999.0, 9999.0, -99.0, -999.0, -9999.0)
_NUMBER = r"(-?\d+(?:\.\d+)?)"
_TYPED = re.compile(rf"{_NUMBER}\s*(?::|-|–|to|\.\.)\s*{_NUMBER}(?:\s*(?::|by)\s*{_NUMBER})?")


def guess_scale(values: np.ndarray) -> Scale | None:
    """The scale of some distinct ratings.

    Ratings that fall just short of a usual scale are taken to be on it: a small log may well
    hold no one-star rating. Any others span their own range.
    """
    if not len(values):
        return None
    low, high = float(values.min()), float(values.max())
    step = next((s for s in _STEPS if np.allclose(values / s, np.round(values / s))), 0.0)
    if step == 0.5 and low == 0.5 and high <= 5:
        return Scale(0.5, 5.0, 0.5)
    if 1 <= low == high <= 5:
        return Scale(1.0, 5.0, step)
    for floor, ceiling in _USUAL:
        near_top = high > 0.75 * ceiling or (ceiling == 7 and high > 5)
        if floor <= low and high <= ceiling and near_top and (floor >= 0 or low < floor * 0.75):
            return Scale(float(floor), float(ceiling), step)
    return Scale(low, high, step) if high > low else Scale(low - 1, high + 1, step)


def unrated_codes(ratings: np.ndarray, distinct: np.ndarray) -> list[float]:
    """The values that stand for no rating: 99 far off the scale, -1 below it, or a heap of 0."""
    codes = [code for code in _CODES if code in distinct]
    rest = distinct[~np.isin(distinct, codes)]
    if len(rest) < 2 or np.abs(rest).max() > 20:
        codes = []
        rest = distinct
    if len(rest) < 3 or rest.max() < 4 or np.any((rest < 0) & (rest != -1)):
        return codes
    if -1 in rest:
        codes.append(-1.0)
    if 0 in rest:
        zeros = np.sum(ratings == 0)
        ones = np.sum((ratings > 0) & (ratings <= 1))
        heaped = zeros > 5 and zeros - ones > 2 * np.sqrt(zeros + ones) and zeros > 1.3 * ones
        if heaped and rest.max() <= 10 and zeros > 0.08 * len(ratings):
            codes.append(0.0)
    return codes


def scale_warning(scale: Scale, ratings: np.ndarray) -> Advice | None:
    """A warning when a few odd ratings, such as 99 for "no answer", have stretched the scale."""
    sample = ratings[:: max(1, len(ratings) // 100_000)]
    sample = sample[~np.isnan(sample)]
    low, high = np.quantile(sample, [0.05, 0.95], method="nearest")
    if len(sample) >= 20 and 0 < high - low < (scale.high - scale.low) / 4:
        return Advice.of(
            f"Nine in ten ratings lie from {low:g} to {high:g}, but the scale was taken as "
            f"{scale_words(scale)}.",
            Remedy("scale", when="If the rest are codes or slips, which should be left unrated"),
        )
    zeros = np.sum(sample == 0)
    ones = np.sum((sample > 0) & (sample <= 1))
    if scale.high >= 5 and (scale.low == -1 or (scale.low == 0 and zeros > max(2 * ones, 5))):
        share = np.mean(sample == scale.low)
        return Advice.of(
            f"{share:.0%} of the ratings are {scale.low:g}.",
            Remedy("scale", f"1:{scale.high:g}", "If that means unrated"),
        )
    return None


def parse_scale(text: str) -> Scale:
    """Read a scale such as `1:5`, or `0.5:5:0.5` with a step. A step of 0 means continuous."""
    if match := _TYPED.fullmatch(text.strip()):
        low, high = float(match[1]), float(match[2])
        usual_step = 1.0 if low % 1 == high % 1 == 0 else 0.5
        step = float(match[3]) if match[3] else usual_step
        if low < high and 0 <= step <= high - low:
            return Scale(low, high, step)
    raise TraitscopeError(
        f"'{text}' is not a rating scale. Write LOW:HIGH or LOW:HIGH:STEP, as in 1:5 or 0.5:5:0.5."
    )


def scale_words(scale: Scale) -> str:
    """Describe a scale, such as "0.5 to 5 in steps of 0.5"."""
    if isinstance(scale, Levels):
        return scale.legend
    steps = {0.0: ", continuous", 1.0: ""}.get(scale.step, f" in steps of {scale.step:g}")
    return f"{scale.low:g} to {scale.high:g}{steps}"
