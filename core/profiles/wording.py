"""Sentences about a profile that the command line and the pages share."""

EMPTY_PROFILE = (
    "The profile is empty: nothing stands out in this history. That is usual for a very short one, "
    "and for items with no titles or categories, which a table of items would add."
)
