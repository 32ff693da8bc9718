"""The checks that hold a trait against the user's events and the profile's other traits."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, pstdev

from ....domain import Event, Scale, Trait, feedback_words
from ....domain.wording import listed
from ....reading import Style
from ....reading.liking import extremes, is_disliked
from ....reading.opinions import read_opinion
from ..claims import Claim
from .protocol import Check, Evidence, TraitFlag

_CLEAR_GAP = 0.15  # of the scale: 0.6 of a star
_NEUTRAL = 0.625  # of the scale: 3.5 stars
_BEYOND_CHANCE = 1.645  # standard errors: 5% one-sided, since the claim gives the side
_FEELING = 0.15  # a weaker liking says nothing about ratings
_FAVOURITE = 0.9  # such a liking claims the top of the user's own ratings
_RECENT = re.compile(r"\b(recent\w*|lately|no longer|used to|these days|now|shift\w*)\b", re.I)


class Unsupported(Check):
    """Flags a trait whose cited items are outside the window, off topic, or rated against it."""

    name = "unsupported"
    label = "Unsupported"
    weight = 70
    about = "The items that it cites do not show it."

    def in_profile(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        reader = evidence.reader
        window = evidence.window
        scale = evidence.dataset.scale
        known = {event.item.id: event for event in (*evidence.standouts, *window)}
        cited = [known[item] for item in dict.fromkeys(trait.evidence) if item in known]
        if strays := len(set(trait.evidence)) - len(cited):
            share = f"{strays} of {strays + len(cited)}"
            reason = f"Of the items it cites, {share} are not in the window."
            return self.flag(reason, _item_ids(cited))
        stated = reader.claim(trait.text)
        claim = reader.checkable(stated) or reader.kinds(stated)
        if not claim:
            return None
        # Events that fit no part that was understood may be cited for a part that was not.
        understood = not reader.doubt(stated)
        if not cited:
            if claim.direction <= 0 or reader.about(claim, window, 0.3):
                return None
            return self.flag(f"It cites nothing, and no event fits “{claim.label}”.")
        fitting = reader.about(claim, cited, 0.3)
        if claim.direction >= 0:
            needed = len(cited) / 3 if claim.exact and understood else 1
        else:  # a long run of other choices is evidence of avoiding something
            needed = 1 if len(cited) < len(window) / 2 else 0
        if len(fitting) < needed:
            reason = f"{len(fitting) or 'None'} of the {len(cited)} cited fit “{claim.label}”."
            return self.flag(reason, _item_ids(cited))
        if contrast := _rated_against(claim, fitting, window, scale, 1.5 * _CLEAR_GAP):
            return self.flag(f"The cited items point the other way: {contrast}", _item_ids(cited))
        return None


class AgainstHistory(Check):
    """Flags a trait if, over all training events, the user rates or chooses the other way."""

    name = "history"
    label = "Against history"
    weight = 60
    about = "The user's training events say otherwise."

    def in_profile(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        reader = evidence.reader
        scale = evidence.dataset.scale
        stated = reader.claim(trait.text)
        if stated.style and not stated.doubt:
            return self._against_style(stated.style, evidence)
        if flag := self._against_own_rating(trait, evidence):
            return flag
        if read_opinion(trait.text):  # it speaks of its titles alone, not of similar ones
            return None
        exact = reader.checkable(stated)
        claim = exact or reader.kinds(stated)
        if not claim:
            return None
        events = evidence.window if _RECENT.search(trait.text) else evidence.train
        fitting = reader.about(claim, events)
        if len(fitting) < 2:
            return None
        # Liking dramas refutes a dislike of "bleak dramas" only if the cited ones are liked too.
        cited = [event for event in fitting if event.item.id in trait.evidence]
        if not (exact or _rated_against(claim, cited, events, scale, _CLEAR_GAP / 2)):
            return None
        if contrast := _rated_against(claim, fitting, events, scale, _CLEAR_GAP):
            reason = f"{len(fitting)} training events fit “{claim.label}”, and {contrast}"
            return self.flag(reason, _item_ids(fitting))
        share = len(fitting) / len(events)
        usual = reader.usual_share(claim)
        # A trait quotes titles from the history, so finding similar ones there proves nothing.
        sought = exact and not claim.examples and len(fitting) >= 4 and share > 1.3 * usual
        sought = sought and not evidence.dataset.one_person  # there is no usual share to exceed
        if claim.direction < 0 and sought and _rating_gap(fitting, events, scale) > -_CLEAR_GAP / 4:
            rated = ", and they are not rated low" if scale else ""
            reason = (
                f"{len(fitting)} of {len(events)} training events ({share:.0%}) fit "
                f"“{claim.label}”, against {usual:.0%} for all users{rated}."
            )
            return self.flag(reason, _item_ids(fitting))
        return None

    def _against_own_rating(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        """Flag praise for a title that was rated low, or blame for one that was among the best."""
        dataset = evidence.dataset
        opinion = read_opinion(trait.text)
        if opinion and not opinion.liked:
            loved = extremes(evidence.train, dataset)[0]
            wrong = evidence.reader.praised(replace(opinion, liked=True).text, loved)
        else:
            disliked = [event for event in evidence.train if is_disliked(event, dataset.scale)]
            wrong = evidence.reader.praised(trait.text, disliked)
        if not wrong:
            return None
        given = (f"“{e.item.label}” {feedback_words(e.rating or 0, dataset.scale)}" for e in wrong)
        return self.flag(
            f"The user's own ratings say otherwise: {listed(given)}.", _item_ids(wrong)
        )

    def _against_style(self, style: Style, evidence: Evidence) -> TraitFlag | None:
        """Hold a way of rating, such as "rates harshly", against the user's mean rating."""
        scale = evidence.dataset.scale
        ratings = _ratings_of(evidence.window)
        if not (scale and len(ratings) >= 5):
            return None
        span = scale.high - scale.low
        recent = fmean(ratings)
        overall = fmean(_ratings_of(evidence.train))
        means = (recent, overall)
        if style.usual is not None:
            wrong = all(abs(mean - style.usual) > span / 5 for mean in means)
        else:
            levels = [(mean - scale.low) / span for mean in means]
            wrong = all(style.generosity * (level - _NEUTRAL) < -0.125 for level in levels)
        reason = f"The user's ratings average {recent:.1f} in the window and {overall:.1f} overall."
        return self.flag(reason, _item_ids(evidence.window)) if wrong else None


class Contradiction(Check):
    """Flags a trait if another in the profile takes the opposite stance on the same subject."""

    name = "conflict"
    label = "Contradiction"
    weight = 60
    about = "The profile also says the opposite."

    def in_profile(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        reader = evidence.reader
        claim = reader.claim(trait.text)
        for other in evidence.profile.traits:
            theirs = reader.claim(other.text)
            # One may like comedy and dislike a kind of it. The reverse deserves a look, and so does
            # an exception that rests on the very same events.
            dislike = claim if claim.direction < 0 else theirs
            broadly = dislike.exact
            if (claim.exact or theirs.exact) and _same_events(trait, other):
                broadly = True
            if claim.opposes(theirs) and reader.same_subject(claim, theirs, broadly=broadly):
                return self.flag(f"The profile also says “{other.text}”", other.evidence)
        return None


def _same_events(first: Trait, second: Trait) -> bool:
    ours = set(first.evidence)
    theirs = set(second.evidence)
    return len(ours & theirs) > len(ours | theirs) / 2


def _item_ids(events: Sequence[Event]) -> tuple[str, ...]:
    return tuple(event.item.id for event in events)


def _ratings_of(events: Sequence[Event]) -> list[float]:
    return [event.rating for event in events if event.rating is not None]


def _means(some: Sequence[Event], every: Sequence[Event]) -> tuple[float, float] | None:
    """Give the mean rating of `some` events and that of the rest, if both have ratings."""
    inside = set(_item_ids(some))
    ours = _ratings_of(some)
    rest = _ratings_of([event for event in every if event.item.id not in inside])
    return (fmean(ours), fmean(rest)) if ours and rest else None


def _rating_gap(some: Sequence[Event], every: Sequence[Event], scale: Scale | None) -> float:
    """How much higher these events are rated than the rest, as a share of the scale."""
    means = _means(some, every)
    return (means[0] - means[1]) / (scale.high - scale.low) if means and scale else 0.0


def _rated_against(
    claim: Claim, some: Sequence[Event], every: Sequence[Event], scale: Scale | None, least: float
) -> str:
    """Say how the ratings of `some` events contradict the claim, or return "" if they do not.

    Their gap to the other events must be `least` or more, as a share of the scale.
    """
    means = _means(some, every)
    if not (means and scale) or abs(claim.liking) < _FEELING:
        return ""
    side = 1 if claim.liking > 0 else -1
    # Four stars are no dislike, even from someone who gives five to everything else. A claim
    # that is mostly about choosing, such as "drawn to", falls only to really low ratings.
    level = (means[0] - scale.low) / (scale.high - scale.low)
    allowance = 0.1 if abs(claim.liking) >= 2 * _FEELING else -0.1
    if side * (level - _NEUTRAL) > allowance and claim.liking < _FAVOURITE:
        return ""
    # A smaller gap is enough where many ratings put it beyond chance.
    error = pstdev(_ratings_of(every)) / len(_ratings_of(some)) ** 0.5 / (scale.high - scale.low)
    needed = min(least, max(least / 2, _BEYOND_CHANCE * error))
    if -side * _rating_gap(some, every, scale) < needed:
        return ""
    return f"they average {means[0]:.1f}, against {means[1]:.1f} for the rest."
