"""The display names of methods. JSON, URLs and flags use the methods' ids instead."""

_NAMES = {
    "none": "No profile",
    "recent": "Recent history",
    "recagent": "RecAgent",
    "agent4rec": "Agent4Rec",
    "semantic": "Traits only",
    "unmapped": "Traits and path",
    "apg": "APG4RecSim",
    "audited": "Reviewed APG4RecSim",
    "chance": "Guessing",
    "popularity": "Most popular",
    "item-knn": "Similar items",
    "tuned": "Tuned recommender",
    "own-average": "Their own average",
    "swapped": "Another user's profile",
    "position-biased": "Position-biased agent",
}


def method_name(method: str) -> str:
    """Return the display name of a built-in method or reference, or any other name as is."""
    return _NAMES.get(method, method)
