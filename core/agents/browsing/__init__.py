"""An agent browsing a recommender's pages: it picks and rates items, then reads on or leaves."""

from .appraising import Appraiser, yardstick
from .readiness import Readiness, calibrate
from .session import RULES_VERSION, Browser, Ending, RuleBrowser, browse_session

__all__ = [
    "RULES_VERSION",
    "Appraiser",
    "Browser",
    "Ending",
    "Readiness",
    "RuleBrowser",
    "browse_session",
    "calibrate",
    "yardstick",
]
