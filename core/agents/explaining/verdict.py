"""An explained decision, put into sentences."""

from dataclasses import dataclass

from ...domain import Decision, Instance, Persona, user_name
from ...reading.vocabulary import short_title
from .results import Explanation, Flip, TraitContribution

SMALLEST_SHOWN = 0.05  # a contribution below this, in places or points, would be shown as 0.0


@dataclass(frozen=True)
class Explained:
    """A usable decision and its explanation, if any, with the sentences that describe them."""

    instance: Instance
    persona: Persona
    decision: Decision
    explanation: Explanation | None = None

    @property
    def ordered(self) -> list[str]:
        """The candidates' ids, from the agent's best to its worst."""
        decision = self.decision
        later_steps = [item for step in decision.steps[::-1] for item in step.items]
        ids = dict.fromkeys([*decision.items, *later_steps, *self.labels])
        return sorted(ids, key=lambda item: -decision.ratings.get(item, 0))

    @property
    def focus(self) -> str:
        """The candidate to show first: the agent's favourite, or the pick with the best reason."""
        picks = self.ordered[: self.instance.question.picks or 1]
        return max(picks, key=self._reason_quality)

    @property
    def labels(self) -> dict[str, str]:
        """Each candidate's label, by id."""
        return {item.id: item.label for item in self.instance.question.candidates}

    @property
    def texts(self) -> dict[str, str]:
        """Each trait's text, by id."""
        return {trait.id: trait.text for trait in self.persona.traits}

    def headline(self, who: str = "The agent") -> str:
        """Say how the decision scored, and then the main reason for its favourite."""
        score = self._score()
        item = self.focus
        verb = {"set": "picked “{}”", "order": "put “{}” first", "number": "rated “{}” highest"}
        did = verb[self.instance.question.output].format(short_title(self.labels[item], 80))
        ratings = self.decision.ratings
        if len(ratings) == 1:
            did = did.removesuffix("highest") + f"{ratings[item]:g}"
        elif ratings and list(ratings.values()).count(ratings[item]) > 1:
            did = did.removesuffix("highest") + "joint highest"
        if helped := self._strongest(item, 1):
            did += f", helped most by the trait {self._quoted(helped.trait)}"
        elif self.instance.question.scale and (hurt := self._strongest(item, -1)):
            did += f", though held down by the trait {self._quoted(hurt.trait)}"
        elif self.explanation:
            did += ", with no clear help from any trait"
        return f"{who} {score}. It {did}." if score else f"{who} {did}."

    def status(self, item: str) -> str:
        """Say what the agent did with one candidate, and what the real user did."""
        instance = self.instance
        decision = self.decision
        real = item in instance.positives
        if instance.question.scale:
            own = f"; the user gave {instance.ratings[item]:g}" if real else ""
            return f"Rated {decision.ratings[item]:g}{own}."
        if instance.question.picks:
            did = "Picked" if item in decision.items else "Not picked"
        else:
            did = f"In place {decision.items.index(item) + 1} of {len(decision.items)}"
        if not instance.positives:
            return f"{did}."
        return f"{did}. The user {'really chose it' if real else 'never chose it'}."

    def unaided(self, item: str) -> str:
        """Say what becomes of the candidate with every trait off: its starting point."""
        if not self.explanation or not self.explanation.baseline:
            return ""
        baseline = self.explanation.baseline
        question = self.instance.question
        if question.scale:
            fate = f"rated {baseline.ratings[item]:g}"
        elif question.picks and item not in baseline.items:
            fate = "not picked"
        elif question.picks:
            fate = "picked all the same" if item in self.decision.items else "picked"
        else:
            fate = f"in place {baseline.items.index(item) + 1}"
        return f"With every trait switched off, it is {fate}."

    def reason(self, item: str) -> str:
        """Name the traits that did most for and against one candidate."""
        parts = []
        if helped := self._strongest(item, 1):
            parts.append(f"helped most by {self._quoted(helped.trait)}")
        if hurt := self._strongest(item, -1):
            parts.append(f"hurt most by {self._quoted(hurt.trait)}")
        if parts:
            return f"It was {', and '.join(parts)}."
        return f"No trait clearly moved it. {self.unaided(item)}".strip()

    def remedy(self, item: str) -> str:
        """Say which edit would fix the mistake on this item. Empty if there is no mistake."""
        if not self.explanation or item not in self.explanation.mistakes:
            return ""
        flip = self.explanation.flip_of(item)
        if not flip:
            return (
                f"No small edit was found after which {self._goal(item)}. The search switches "
                "off or negates the few traits that bear most on it."
            )
        checks = f" ({flip.held} of {flip.tried} times)" if flip.tried > 1 else ""
        return f"{self._edit(flip)}, and {self._goal(item)}. Confirmed by deciding again{checks}."

    @property
    def method(self) -> str:
        """A paragraph on how the contributions were measured."""
        made = self.explanation
        if not made:
            return ""
        unit = "rating points" if made.unit == "points" else "places gained among the candidates"
        text = (
            f"The agent decided {made.decisions:,} more times with traits switched off or negated. "
            f"Each value is a trait's share of the difference that the profile makes, in {unit}. "
        )
        if made.unit == "places":
            text += "So a trait also helps by holding rivals back, and hurts by lifting them more. "
        text += "The values are exact." if made.exact else "The values come with 95% intervals."
        if made.invalid:
            text += f" {made.invalid:,} unusable replies were left out."
        return text

    def _score(self) -> str:
        """Say how the decision compares with what the user did, or return "" if that is unknown."""
        instance = self.instance
        decision = self.decision
        question = instance.question
        real = instance.positives
        if not real:
            return ""
        user = user_name(instance.user)
        size = len(question.candidates)
        if question.scale:
            miss = sum(abs(decision.ratings[i] - true) for i, true in instance.ratings.items())
            return f"missed {user}'s own ratings by {miss / len(real):.1f} points on average"
        if not question.picks:
            place = decision.items.index(real[0]) + 1
            return f"put the item that {user} really chose in place {place} of {size}"
        hits = len(set(decision.items) & set(real))
        if question.picks == 1:
            verb = "found" if hits else "missed"
            return f"{verb} the item that {user} really chose (guessing finds {1 / size:.0%})"
        return (
            f"found {hits or 'none'} of the {question.picks} items that {user} really chose "
            f"(guessing finds {question.picks / size:.0%})"
        )

    def _reason_quality(self, item: str) -> tuple[bool, float]:
        """Rank a pick's reason: a trait that names its category beats one that only hurt rivals."""
        helped = self._strongest(item, 1)
        if not helped:
            return False, 0
        words = self.texts[helped.trait].casefold()
        [own] = (c.categories for c in self.instance.question.candidates if c.id == item)
        return any(name.casefold() in words for name in own), helped.value

    def _strongest(self, item: str, sign: int) -> TraitContribution | None:
        """Find the clear contribution that helps the item most (`sign` 1) or hurts it most (-1)."""
        found = self.explanation.of_item(item)[::sign] if self.explanation else []
        return next((c for c in found if c.clear and sign * c.value >= SMALLEST_SHOWN), None)

    def _goal(self, item: str) -> str:
        question = self.instance.question
        real = item in self.instance.positives
        if question.scale:
            near = 2 * question.scale.noticeable
            return f"its rating is within {near:.2g} of the user's {self.instance.ratings[item]:g}"
        if question.picks:
            return "it is picked" if real else "it is no longer picked"
        return "it comes first" if real else "it no longer comes first"

    def _edit(self, flip: Flip) -> str:
        edits = []
        for trait, words in flip.changes.items():
            if words:
                edits.append(f"change {self._quoted(trait)} to {_in_quotes(words)}")
            else:
                edits.append(f"switch off {self._quoted(trait)}")
        text = " and ".join(edits)
        return text[0].upper() + text[1:]

    def _quoted(self, trait: str) -> str:
        return _in_quotes(self.texts[trait])


def _in_quotes(text: str) -> str:
    """Put a trait in double quotes. Titles that it quotes itself then take single ones."""
    return "“" + text.rstrip(".").replace("“", "\u2018").replace("”", "\u2019") + "”"
