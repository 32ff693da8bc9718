"""How many recommenders one test can compare."""

from ..domain import TraitscopeError

MOST_ARMS = 50  # every pair is compared, so the work grows with the square of their number


def require_few_arms(count: int, holder: str = "This test") -> None:
    """Refuse more arms than `MOST_ARMS`. `holder` is what has them, such as a file's name."""
    if count > MOST_ARMS:
        raise TraitscopeError(
            f"{holder} has {count:,} arms, and a test can compare at most {MOST_ARMS}. "
            "Split them over several tests."
        )
