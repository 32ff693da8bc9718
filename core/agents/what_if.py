"""A persona with some traits switched off, reworded or added."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..domain import Persona, Trait


def what_if(
    persona: Persona, changes: Mapping[str, str | None], added: Sequence[str] = ()
) -> Persona:
    """`changes` maps a trait id to its new words, or to None to switch it off.

    No experiment has placed a new or reworded trait, so it is visible at every step.
    """
    reworded = [t.id for t in persona.traits if changes.get(t.id, t.text) not in (None, t.text)]
    new = [Trait(f"new{n}", text) for n, text in enumerate(added, 1)]
    kept = [replace(t, text=text) for t in persona.traits if (text := changes.get(t.id, t.text))]
    attached = persona.attached
    if attached is not None:
        unplaced = (*reworded, *(trait.id for trait in new))
        attached = {step.id: (*attached.get(step.id, ()), *unplaced) for step in persona.path}
    return Persona((*kept, *new), persona.path, attached, persona.wording)
