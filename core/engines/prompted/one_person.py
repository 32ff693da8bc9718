"""Adapts the prompts to one person's own history, where there is nobody to compare with.

The shipped prompts are part of profiles' keys, so their few mentions of others are reworded here.
"""

_REWORDED = {
    "to be false of many other people": "to tell items apart",
    ", and how they differ from an item's mean rating": "",
    ", and what sets them apart from other users": "",
    "a critic, an assistant or an average user": "a critic or an assistant",
    "for many different people, applying each person's": "for one person, applying their",
    "the users you will be asked about": "the person's tastes",
    "People also choose items that they then dislike": "Some items were chosen and then disliked",
}
_NOTE = (
    "The data is one person's own history, and every item in it is one that they chose. "
    "Compare their choices and ratings only with each other."
)


def for_one_person(system: str) -> str:
    """Reword a system message so that it mentions no other users."""
    for usual, own in _REWORDED.items():
        system = system.replace(usual, own)
    return f"{system}\n\n{_NOTE}"
