"""Decision paths: planning one, and recognising the role of each step in anybody's."""

import re
from functools import lru_cache

from ...domain import Catalogue, Output, Step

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
    """What each step weighs, guessed from its name, else its instruction, else its position."""
    found = []
    for place, step in enumerate(path[:-1]):
        texts = (step.name, step.instruction)
        named = (r for text in texts for r, words in _ROLES.items() if re.search(words, text, re.I))
        found.append(next(named, "everything" if place else "main"))
    return (*found, "conclude")


def plan_path(output: Output, catalogue: Catalogue) -> tuple[Step, ...]:
    """Broad tastes, then particulars, in the terms of the fields that the dataset has."""
    broad = _having(catalogue, categories="category", year="era", price="price")
    fine = _having(catalogue, brand="maker", title="title", description="description")
    by_broad = broad or "your strongest tastes"
    by_fine = fine or "lesser tastes"
    if output == "number":
        by_fine += " and reputation" * (not catalogue.one_person)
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
    return " and ".join(word for field, word in words.items() if field in catalogue.fields)
