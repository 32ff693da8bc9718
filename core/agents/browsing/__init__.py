"""An agent in front of a recommender: it picks, rates, remembers, and goes on or leaves."""

from .appraising import Appraiser, yardstick
from .readiness import Readiness, calibrate
from .session import Browser, Ending, browse_session
from .weighing import RULES_VERSION, WeighingBrowser

__all__ = [
    "RULES_VERSION",
    "Appraiser",
    "Browser",
    "Ending",
    "Readiness",
    "WeighingBrowser",
    "browse_session",
    "calibrate",
    "yardstick",
]
