"""What a profiling run stores. The profiles themselves are in the workspace, by id."""

from ...domain import Result


class ProfileUnit(Result):
    """The ids of one user's profiles and policies, and the keys of their decisions' calls."""

    profiles: list[str]
    policies: list[str]
    calls: list[str]


class ProfileSummary(Result):
    """`profiles` has each user's profile ids. `results` is empty, since nothing is scored."""

    results: tuple[()]
    profiles: dict[str, list[str]]
