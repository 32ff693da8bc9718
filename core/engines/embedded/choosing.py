"""Discrimination and ranking: each step adds its own considerations to a running score."""

import math
from collections.abc import Callable, Iterable, Sequence

from ...domain import Catalogue, Decision, Persona, Step, StepOutput
from ...reading import tuning
from ...reading.words import listed
from .paths import roles
from .personas import Opinion, PersonaReader, Scene

PARTICULAR = ("brand", "phrase", "example")
_CLEAR_AVERSION = -0.8
_CONCERNS: dict[str, Callable[[Opinion], bool]] = {
    "aversions": lambda o: o.taste.affinity < 0,
    "likes": lambda o: o.taste.affinity > 0,
    "main": lambda o: o.taste.affinity > 0.15,
    "particulars": lambda o: o.taste.affinity > 0 and o.taste.subject.kind in PARTICULAR,
    "style": lambda o: False,
}


def scores(
    personas: PersonaReader, persona: Persona, scene: Scene, catalogue: Catalogue
) -> list[float]:
    """Each candidate's appeal with every trait counted at once."""
    idle = scene.opinions(trait.text for trait in persona.background)
    held = [opinion for opinion in scene.opinions(personas.texts(persona)) if opinion not in idle]
    return _added(_added(_standing(scene, catalogue), held, 1), idle, tuning.BACKGROUND)


def choose(
    personas: PersonaReader, persona: Persona, scene: Scene, catalogue: Catalogue
) -> Decision:
    question, ids = scene.question, [item.id for item in scene.items]
    needed = min(question.picks, len(ids)) if question.output == "set" else len(ids)
    every = scene.opinions(personas.texts(persona))
    if not persona.path:
        totals = scores(personas, persona, scene, catalogue)
        order = _ordered(range(len(ids)), totals, scene)[:needed]
        return Decision(tuple(ids[n] for n in order), why=_leader(order, every, scene))

    totals, play = [0.0] * len(ids), list(range(len(ids)))
    counted: dict[Opinion, None] = {}
    outputs: list[StepOutput] = []
    for step, role in zip(persona.path, roles(persona.path), strict=True):
        visible = (
            every if persona.attached is None else scene.opinions(personas.texts(persona, step))
        )
        concerns = _CONCERNS.get(role)
        fresh = [o for o in visible if o not in counted and (not concerns or concerns(o))]
        totals = _added(totals, fresh, 1)
        counted.update(dict.fromkeys(fresh))
        if role == "conclude":
            rest = [opinion for opinion in every if opinion not in counted]
            totals = _added(totals, rest, tuning.BACKGROUND)
            totals = [a + b for a, b in zip(totals, _standing(scene, catalogue), strict=True)]
            counted.update(dict.fromkeys(rest))
        before = play
        if fresh or not outputs or role == "conclude":
            play = _ordered(play, totals, scene)
        if role == "conclude":
            play = play[:needed]
            why = _leader(play, counted, scene)
        elif step.output == "set":
            play = _kept(role, play, totals, visible, needed)
            why = _narrowing(role, before, play, fresh)
        else:
            why = _reordering(role, fresh, play)
        outputs.append(_output(step, play, totals, ids, why))
    return Decision(tuple(ids[n] for n in play), steps=tuple(outputs), why=outputs[-1].why)


def _output(
    step: Step, play: list[int], totals: list[float], ids: list[str], why: str
) -> StepOutput:
    if step.output == "number":
        return StepOutput(step.id, ratings={ids[n]: round(totals[n], 2) for n in play}, why=why)
    return StepOutput(step.id, tuple(ids[n] for n in play), why=why)


def _kept(
    role: str, order: list[int], totals: list[float], visible: list[Opinion], needed: int
) -> list[int]:
    """Those still in play after a step that narrows, never fewer than must be chosen."""
    if role == "aversions":
        # A strong liking can save an item that also has something against it.
        net = _added([0.0] * len(totals), visible, 1)
        kept = [n for n in order if totals[n] > _CLEAR_AVERSION or net[n] > 0]
        spare = sorted((n for n in order if n not in kept), key=lambda n: -net[n])
        kept += spare[: max(0, needed + 1 - len(kept))]
        return [n for n in order if n in kept]
    if len(order) <= needed + 2:
        return order
    bar = totals[order[needed + 1]]
    return [n for n in order if totals[n] >= bar - 1e-9]


def _standing(scene: Scene, catalogue: Catalogue) -> list[float]:
    """What anyone would make of an item's popularity and mean rating, where they are shown."""
    scale, mean = catalogue.scale, catalogue.mean_rating
    totals = [math.log1p(max(item.popularity or 0, 0)) for item in scene.items]
    if scale and mean is not None:
        span = scale.high - scale.low or 1.0
        for n, item in enumerate(scene.items):
            totals[n] += 0 if item.rating is None else 2 * (item.rating - mean) / span
    return totals


def _added(totals: list[float], opinions: Sequence[Opinion], weight: float) -> list[float]:
    if not opinions:
        return totals
    columns = zip(*(opinion.appeal for opinion in opinions), strict=True)
    return [total + weight * sum(column) for total, column in zip(totals, columns, strict=True)]


def _ordered(play: Iterable[int], totals: list[float], scene: Scene) -> list[int]:
    # Sums that differ only by the order of their terms are ties.
    return [n for *_, n in sorted([(-round(totals[n] * 1e9), scene.lots[n], n) for n in play])]


def _total(opinion: Opinion, among: list[int]) -> float:
    return sum(map(opinion.appeal.__getitem__, among))


def reasons(weighed: Iterable[tuple[float, Opinion]]) -> str:
    """The two or three subjects that counted most."""
    ranked = sorted([(-weight, o.taste.subject.label) for weight, o in weighed if weight > 0])
    return listed(list(dict.fromkeys([label for _, label in ranked[:3]]))) if ranked else ""


def _leader(order: list[int], opinions: Iterable[Opinion], scene: Scene) -> str:
    if not order:
        return "There is nothing to choose from."
    item = scene.items[order[0]]
    if liked := reasons((o.appeal[order[0]], o) for o in opinions):
        return f"{item.label} is the favourite, for {liked}."
    if item.popularity is not None or item.rating is not None:
        return f"{item.label} is the favourite, on its standing with other users."
    return "No liking speaks for any of these, so ties are drawn by lot."


def _narrowing(role: str, before: list[int], kept: list[int], fresh: list[Opinion]) -> str:
    gone = [n for n in before if n not in kept]
    if not gone:
        return "Nothing here is clearly unwanted." if role == "aversions" else "All stay in play."
    if role == "aversions":
        against = reasons((-_total(o, gone), o) for o in fresh)
        return f"Set aside {len(gone)}" + (f", for {against}." if against else ".")
    liked = reasons((_total(o, kept), o) for o in fresh)
    return f"Kept {len(kept)}" + (f", for {liked}." if liked else ".")


def _reordering(role: str, fresh: list[Opinion], play: list[int]) -> str:
    named = reasons((abs(_total(o, play)), o) for o in fresh)
    if not named:
        return "Nothing new bears on these, so the order stands."
    return f"{'Moved down' if role == 'aversions' else 'Ordered by'} {named}."
