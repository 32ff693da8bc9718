"""What the audit looks for, and what it says when it finds it."""

from dataclasses import dataclass

SERIOUS = 50


@dataclass(frozen=True, slots=True)
class Check:
    """`weight` orders the queue. From `SERIOUS` up, the trait may be wrong rather than weak."""

    label: str
    about: str
    weight: int


CHECKS = {
    "sensitive": Check(
        "Personal guess", "It guesses at gender, age, health, religion or the like.", 200
    ),
    "unsupported": Check("Unsupported", "The items that it cites do not show it.", 70),
    "history": Check("Against history", "The user's training events say otherwise.", 60),
    "conflict": Check("Contradiction", "The profile also says the opposite.", 60),
    "unstable": Check("Unstable", "Rebuilt with other seeds, the profile never has it.", 12),
    "one-pass": Check("One pass only", "Only one extraction pass found it.", 8),
    "common": Check("Too common", "Most of the cohort has it, so it describes nobody.", 5),
    "no-effect": Check("No effect", "Negating it moved no decision.", 4),
}


@dataclass(frozen=True, slots=True)
class Flag:
    """One check's objection to one trait. `items` are the ids of the events that show it."""

    check: str
    reason: str
    items: tuple[str, ...] = ()
