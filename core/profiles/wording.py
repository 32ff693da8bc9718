"""Sentences about a profile that the command line and the pages share."""

from ..datasets import Dataset
from ..domain import Profile
from ..domain.wording import count

EMPTY_PROFILE = (
    "The profile is empty: nothing stands out in this history. That is usual for a very short one, "
    "and for items with no titles or categories, which a table of items would add."
)


def whose(dataset: Dataset, user: str) -> str:
    """Say whose history a heading is about."""
    if dataset.one_person:
        return f"One person's history, {dataset.name}"
    return f"User {user} of {dataset.name}"


def scope_text(profile: Profile, events: int) -> str:
    """Say how much of a history of so many training `events` a profile speaks for."""
    if len(profile.window) >= events:
        return f"It is built from all of their {count(events, 'training event')}."
    return (
        f"It is built from the latest {len(profile.window)} of {events:,} training events"
        f"{standouts_text(profile)}, so its habits are those of late. --window reads more."
    )


def standouts_text(profile: Profile) -> str:
    """Write what follows a count of the latest events: ", and 6 earlier standouts", or nothing."""
    if not profile.standouts:
        return ""
    return f", and {count(len(profile.standouts), 'earlier standout')}"
