"""Intervals for a share of successes."""


def wilson(hits: int, trials: int, z: float = 1.96) -> tuple[float, float]:
    """Wilson's score interval, which stays within 0 and 1 however few the trials."""
    half = z * (hits * (trials - hits) / trials + z**2 / 4) ** 0.5
    centre, total = hits + z**2 / 2, trials + z**2
    return (centre - half) / total, (centre + half) / total
