"""Plans the engine's decision paths, and works out what each step of any path is for.

A step's *role* says what it weighs:

- `main`: the strongest or broadest tastes
- `likes`: every liking
- `particulars`: tastes for a brand, a phrase or a title
- `aversions`: dislikes
- `style`: the rating style
- `everything`: all tastes
- `conclude`: whatever is left. The last step has this role, and gives the answer.
"""

import re
from functools import lru_cache

from ...domain import Catalogue, Output, Step

# The words that suggest each role. The first role that fits is taken.
_ROLES = {
    "aversions": r"rule|set aside|eliminat|exclu|filter|discard|demot|dislik|avoid|screen|drop",
    "style": r"style|generous|calibrat|habit|harsh",
    "particulars": r"particular|specific|detail|quality|reputation",
    "everything": r"weigh|trade|conflict|settle|balanc|compar",
    "main": r"main|strongest|overall|broad|core|first",
    "likes": r"shortlist|interest|appeal|prefer|match",
}


@lru_cache(maxsize=256)
def roles(path: tuple[Step, ...]) -> tuple[str, ...]:
    """Return the role of each step, guessed from its name, else its instruction, else its place."""
    found = []
    for place, step in enumerate(path[:-1]):
        default = "everything" if place else "main"
        found.append(_role_in(step.name) or _role_in(step.instruction) or default)
    return (*found, "conclude")


def _role_in(text: str) -> str | None:
    for role, words in _ROLES.items():
        if re.search(words, text, re.I):
            return role
    return None


def plan_path(output: Output, catalogue: Catalogue) -> tuple[Step, ...]:
    """Return a path from broad tastes to details, which names only the dataset's own fields."""
    broad = _having(catalogue, categories="category", year="era", price="price")
    fine = _having(catalogue, brand="maker", title="title", description="description")
    by_broad = broad or "your strongest tastes"
    if output == "number":
        by_fine = fine or "lesser tastes"
        if not catalogue.one_person:
            by_fine += " and reputation"
        return (
            Step("broad_fit", "Broad fit", f"Rate each item by {by_broad}.", "number"),
            Step("details", "Details", f"Adjust for {by_fine}.", "number"),
            Step("habits", "Rating habits", "Adjust for how you use the scale.", "number"),
            Step("rate", "Rate", "Give each item a rating on the scale.", "number"),
        )
    steps = [Step("broad_fit", "Broad fit", f"Order the candidates by {by_broad}.", "order")]
    if fine:
        steps.append(Step("details", "Details", f"Reorder them by {fine}.", "order"))
    if output == "order":
        return (
            *steps,
            Step("dislikes", "Apply dislikes", "Move down whatever puts you off.", "order"),
            Step("rank", "Rank", "Give all candidates, the likeliest first.", "order"),
        )
    return (
        *steps,
        Step("dislikes", "Drop dislikes", "Keep those that do not put you off.", "set"),
        Step("pick", "Pick", "Pick exactly as many as you are asked for.", "set"),
    )


def _having(catalogue: Catalogue, **words: str) -> str:
    """Join the words for those of the given fields that the catalogue has."""
    return " and ".join(word for field, word in words.items() if field in catalogue.fields)
