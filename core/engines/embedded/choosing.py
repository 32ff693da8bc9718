"""Picks or ranks candidates. Each step of the path adds some tastes' log-odds to their scores.

A candidate is referred to by its position in the question. This module makes one decision, with its
reasons. `arrays.py` makes many at once without them, and the two must agree.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse, repeat
from operator import add, itemgetter, mul

from ...domain import Decision, Persona, Step, StepOutput
from ...domain.wording import listed
from . import tuning
from .contributions import Contribution, Contributions
from .paths import roles
from .personas import PersonaReader
from .scoring import CandidateScorer

SPECIFIC_KINDS = ("brand", "phrase", "example")
CLEAR_AVERSION = -0.8  # the log-odds at which a step that filters by dislikes drops a candidate
# The tastes that a step of each role weighs. A role that is not here weighs them all.
_WEIGHED_BY: dict[str, Callable[[Contribution], bool]] = {
    "aversions": lambda c: c.taste.affinity < 0,
    "likes": lambda c: c.taste.affinity > 0,
    "main": lambda c: c.taste.affinity > 0.15,
    "particulars": lambda c: c.taste.affinity > 0 and c.taste.subject.kind in SPECIFIC_KINDS,
    "style": lambda c: False,
}


@dataclass(slots=True)
class Weighing:
    """What one step of a choice weighs, among the tastes that are `visible` at it.

    `new` are those that it adds in full. The last step also adds the `background`, for less: the
    tastes that no step has weighed.
    """

    step: Step
    role: str
    visible: list[Contribution]
    new: list[Contribution]
    background: list[Contribution]


def weighings(
    personas: PersonaReader, persona: Persona, contributions: Contributions
) -> list[Weighing]:
    """Share out a persona's tastes among the steps of its path, so that each counts once."""
    all_tastes = contributions.of(personas.texts(persona))
    counted: set[Contribution] = set()
    found = []
    for step, role in zip(persona.path, roles(persona.path), strict=True):
        visible = all_tastes
        if persona.attached is not None:
            visible = contributions.of(personas.texts(persona, step))
        uncounted = filterfalse(counted.__contains__, visible)
        new = list(filter(_WEIGHED_BY.get(role), uncounted))
        counted.update(new)
        background = []
        if role == "conclude":
            background = list(filterfalse(counted.__contains__, all_tastes))
        found.append(Weighing(step, role, visible, new, background))
    return found


def main_and_background(
    personas: PersonaReader, persona: Persona, contributions: Contributions
) -> tuple[list[Contribution], list[Contribution]]:
    """Split a persona's tastes into those that count in full, and those attached to no step."""
    background = contributions.of(trait.text for trait in persona.background)
    all_tastes = contributions.of(personas.texts(persona))
    return [taste for taste in all_tastes if taste not in background], background


def scores(personas: PersonaReader, persona: Persona, scorer: CandidateScorer) -> list[float]:
    """Return each candidate's log-odds with every trait counted at once, as with no path."""
    main, background = main_and_background(personas, persona, scorer.contributions)
    totals = _added(scorer.priors, main, 1)
    return _added(totals, background, tuning.BACKGROUND_WEIGHT)


def choose(personas: PersonaReader, persona: Persona, scorer: CandidateScorer) -> Decision:
    """Answer a question that asks for some of the candidates, or for their order."""
    ids = scorer.ids
    needed = scorer.needed
    if not persona.path:
        order = _ordered(range(len(ids)), scores(personas, persona, scorer), scorer)[:needed]
        all_tastes = scorer.contributions.of(personas.texts(persona))
        return Decision(tuple(ids[n] for n in order), why=_why_first(order, all_tastes, scorer))

    totals = [0.0] * len(ids)
    remaining = list(range(len(ids)))
    counted: list[Contribution] = []
    outputs: list[StepOutput] = []
    for weighing in weighings(personas, persona, scorer.contributions):
        role = weighing.role
        new = weighing.new
        counted += new + weighing.background
        totals = _added(totals, new, 1)
        if role == "conclude":
            totals = _added(totals, weighing.background, tuning.BACKGROUND_WEIGHT)
            totals = list(map(add, totals, scorer.priors))
        before = remaining
        if new or not outputs or role == "conclude":
            remaining = _ordered(remaining, totals, scorer)
        if role == "conclude":
            remaining = remaining[:needed]
            why = _why_first(remaining, weighing.visible, scorer, hidden=counted)
        elif weighing.step.output == "set":
            remaining = _kept(role, remaining, totals, weighing.visible, needed)
            why = _why_kept(role, before, remaining, new)
        else:
            why = _why_reordered(new, remaining)
        outputs.append(_output(weighing.step, remaining, totals, ids, why))
    return Decision(
        tuple(map(ids.__getitem__, remaining)), steps=tuple(outputs), why=outputs[-1].why
    )


def _output(
    step: Step, remaining: list[int], totals: list[float], ids: list[str], why: str
) -> StepOutput:
    if step.output == "number":
        return StepOutput(
            step.id, ratings={ids[n]: round(totals[n], 2) for n in remaining}, why=why
        )
    return StepOutput(step.id, tuple(map(ids.__getitem__, remaining)), why=why)


def _kept(
    role: str, order: list[int], totals: list[float], visible: list[Contribution], needed: int
) -> list[int]:
    """The candidates that survive a filtering step, never fewer than must be chosen."""
    if role == "aversions":
        # A strong liking can save an item that also has something against it.
        if min(totals, default=0) > CLEAR_AVERSION:
            return order
        net = _added([0.0] * len(totals), visible, 1)
        kept = [n for n in order if totals[n] > CLEAR_AVERSION or net[n] > 0]
        spare = sorted((n for n in order if n not in kept), key=lambda n: -net[n])
        kept += spare[: max(0, needed + 1 - len(kept))]
        return [n for n in order if n in kept]
    if len(order) <= needed + 2:
        return order
    threshold = totals[order[needed + 1]]
    return [n for n in order if totals[n] >= threshold - 1e-9]


def _added(
    totals: list[float], contributions: Sequence[Contribution], weight: float
) -> list[float]:
    """Each candidate's total, plus `weight` times the log-odds that the contributions give it."""
    if not contributions:
        return totals
    rows = [contribution.row for contribution in contributions]
    sums = map(sum, zip(*rows, strict=True))
    if weight != 1:
        sums = map(mul, sums, repeat(weight))
    return list(map(add, totals, sums))


def _ordered(remaining: Iterable[int], totals: list[float], scorer: CandidateScorer) -> list[int]:
    """The candidates from the highest total to the lowest, with ties in a fixed random order."""
    # Rounded to nine decimals, so that floating-point noise cannot break a tie.
    keys = list(map(round, map(mul, totals, repeat(-1e9))))
    shuffled = sorted(remaining, key=scorer.tie_breakers.__getitem__)
    return sorted(shuffled, key=keys.__getitem__)


def _total(contribution: Contribution, among: list[int]) -> float:
    return sum(map(contribution.row.__getitem__, among))


def top_subjects(weighed: Iterable[tuple[float, Contribution]]) -> str:
    """Name the three subjects with the largest positive weights, as "a, b and c".

    Titles of one neighbourhood are named once, by the title that counted most.
    """
    positive = [
        (-weight, contribution.taste.subject.label, contribution.taste.subject)
        for weight, contribution in weighed
        if weight > 0
    ]
    labels: dict[object, str] = {}
    for _, label, subject in sorted(positive, key=itemgetter(0, 1))[:3]:
        labels.setdefault(subject.categories if subject.example else label, label)
    return listed(labels.values())


def _why_first(
    order: list[int],
    contributions: Iterable[Contribution],
    scorer: CandidateScorer,
    hidden: Iterable[Contribution] = (),
) -> str:
    """Explain the first choice. The `hidden` tastes counted too, but this step cannot name them."""
    if not order:
        return "There is nothing to choose from."
    item = scorer.items[order[0]]
    if liked := top_subjects((c.row[order[0]], c) for c in contributions):
        return f"{item.label} is the favourite, for {liked}."
    if any(contribution.row[order[0]] > 0 for contribution in hidden):
        return f"{item.label} is the favourite, on traits that are not attached to this step."
    if item.popularity is not None or item.rating is not None:
        return f"{item.label} is the favourite, on its standing with other users."
    return "No liking speaks for any of these, so ties are drawn by lot."


def _why_kept(role: str, before: list[int], kept: list[int], new: list[Contribution]) -> str:
    dropped = [n for n in before if n not in kept]
    if not dropped:
        return "Nothing here is clearly unwanted." if role == "aversions" else "All stay in play."
    if role == "aversions":
        outcome = f"Set aside {len(dropped)}"
        reasons = top_subjects((-_total(c, dropped), c) for c in new)
    else:
        outcome = f"Kept {len(kept)}"
        reasons = top_subjects((_total(c, kept), c) for c in new)
    return f"{outcome}, for {reasons}." if reasons else f"{outcome}."


def _why_reordered(new: list[Contribution], remaining: list[int]) -> str:
    """Name the likings whose candidates now lead, and the dislikes whose candidates trail."""
    middle = (len(remaining) - 1) / 2

    def agreement(contribution: Contribution) -> float:
        return sum(contribution.row[n] * (middle - place) for place, n in enumerate(remaining))

    raised = top_subjects((agreement(c), c) for c in new if c.taste.affinity > 0)
    lowered = top_subjects((agreement(c), c) for c in new if c.taste.affinity < 0)
    moves = [raised and f"Moved up {raised}.", lowered and f"Moved down {lowered}."]
    return " ".join(filter(None, moves)) or "Nothing new bears on these, so the order stands."
