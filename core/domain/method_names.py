"""What people read in place of a method's id. Ids stay in JSON, addresses and flags."""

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
    "own-average": "Their own average",
    "swapped": "Another user's profile",
    "position-biased": "Position-biased agent",
}


def method_name(method: str) -> str:
    """The display name of a built-in method or reference. Any other keeps its own name."""
    return _NAMES.get(method, method)
