"""Checks that hold a trait against what the user did. They see training events only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

from ....domain import Event, Scale, Trait
from ..claims import Claim, Interpreter
from ..results import Flag

_CLEAR_GAP = 0.15  # of the scale: 0.6 of a star
_FEELING = 0.15
_FAVOURITE = 0.9  # such a liking claims the top of the user's own ratings
_RECENT = re.compile(r"\b(recent\w*|lately|no longer|used to|these days|now|shift\w*)\b", re.I)


@dataclass(frozen=True, slots=True)
class Record:
    """A user's training events, and among them the window that the profile was built from."""

    train: Sequence[Event]
    window: Sequence[Event]
    scale: Scale | None


def unsupported(trait: Trait, record: Record, interpreter: Interpreter) -> Flag | None:
    """The cited items are not in the window, not what the trait is about, or rated against it."""
    known = {event.item.id: event for event in record.window}
    cited = [known[item] for item in dict.fromkeys(trait.evidence) if item in known]
    if strays := len(set(trait.evidence)) - len(cited):
        reason = f"Of the items it cites, {strays} of {strays + len(cited)} are not in the window."
        return Flag("unsupported", reason, _ids(cited))
    claim = interpreter.claim(trait.text)
    if not _checkable(claim, interpreter):
        return None
    if not cited:
        if claim.direction < 0 or interpreter.about(claim, record.window, 0.3):
            return None
        return Flag("unsupported", f"It cites nothing, and no event fits “{claim.label}”.")
    fitting = interpreter.about(claim, cited, 0.3)
    if claim.direction >= 0:
        needed = len(cited) / 3 if claim.exact else 1
    else:  # a long run of other choices is evidence of avoiding something
        needed = len(cited) < len(record.window) / 2
    if len(fitting) < needed:
        reason = f"{len(fitting) or 'None'} of the {len(cited)} cited fit “{claim.label}”."
        return Flag("unsupported", reason, _ids(cited))
    if contrast := _rated_against(claim, fitting, record.window, record.scale, 1.5 * _CLEAR_GAP):
        return Flag("unsupported", f"The cited items point the other way: {contrast}", _ids(cited))
    return None


def against_history(trait: Trait, record: Record, interpreter: Interpreter) -> Flag | None:
    """Over all training events, the user rates or chooses such items the other way."""
    claim = interpreter.claim(trait.text)
    events = record.window if _RECENT.search(trait.text) else record.train
    if claim.style:
        return _against_style(claim, record)
    if not _checkable(claim, interpreter):
        return None
    fitting = interpreter.about(claim, events)
    if len(fitting) < 2:
        return None
    if contrast := _rated_against(claim, fitting, events, record.scale, _CLEAR_GAP):
        reason = f"{len(fitting)} training events fit “{claim.label}”, and {contrast}"
        return Flag("history", reason, _ids(fitting))
    share, usual = len(fitting) / len(events), interpreter.usual_share(claim)
    gap = _gap(fitting, events, record.scale)
    if claim.direction < 0 and len(fitting) >= 4 and share > 1.3 * usual and gap > -_CLEAR_GAP / 4:
        rated = ", and they are not rated low" if record.scale else ""
        reason = (
            f"{len(fitting)} of {len(events)} training events ({share:.0%}) fit “{claim.label}”, "
            f"against {usual:.0%} for all users{rated}."
        )
        return Flag("history", reason, _ids(fitting))
    return None


def _checkable(claim: Claim, interpreter: Interpreter) -> bool:
    """An item's fields cannot show "slow-burning" or "witty", so such a claim gets no verdict."""
    if any(subject.example for subject in claim.subjects):
        return False
    return claim.exact or bool(claim.subjects and interpreter.usual_share(claim))


def _ratings(events: Sequence[Event]) -> list[float]:
    return [event.rating for event in events if event.rating is not None]


def _means(some: Sequence[Event], every: Sequence[Event]) -> tuple[float, float] | None:
    inside = set(_ids(some))
    ours, rest = _ratings(some), _ratings([e for e in every if e.item.id not in inside])
    return (fmean(ours), fmean(rest)) if ours and rest else None


def _gap(some: Sequence[Event], every: Sequence[Event], scale: Scale | None) -> float:
    """How much higher these events are rated than the rest, as a share of the scale."""
    means = _means(some, every)
    return (means[0] - means[1]) / (scale.high - scale.low) if means and scale else 0.0


def _rated_against(
    claim: Claim, some: Sequence[Event], every: Sequence[Event], scale: Scale | None, least: float
) -> str:
    means = _means(some, every)
    if not (means and scale) or abs(claim.liking) < _FEELING:
        return ""
    side = 1 if claim.liking > 0 else -1
    # Four stars are no dislike, even from someone who gives five to everything else. A claim
    # that is mostly about choosing, such as "drawn to", falls only to really low ratings.
    level = (means[0] - scale.low) / (scale.high - scale.low)
    allowance = 0.1 if abs(claim.liking) >= 2 * _FEELING else -0.1
    if side * (level - 0.625) > allowance and claim.liking < _FAVOURITE:
        return ""
    # A smaller gap is enough where many ratings put it beyond two standard errors.
    error = pstdev(_ratings(every)) / len(_ratings(some)) ** 0.5 / (scale.high - scale.low)
    if -side * _gap(some, every, scale) < min(least, max(least / 2, 2 * error)):
        return ""
    return f"they average {means[0]:.1f}, against {means[1]:.1f} for the rest."


def _against_style(claim: Claim, record: Record) -> Flag | None:
    style, scale, ratings = claim.style, record.scale, _ratings(record.window)
    if not (style and scale and len(ratings) >= 5):
        return None
    span = scale.high - scale.low
    means = fmean(ratings), fmean(_ratings(record.train))
    if style.usual is not None:
        wrong = all(abs(mean - style.usual) > span / 5 for mean in means)
    else:
        levels = [(mean - scale.low) / span for mean in means]
        wrong = all(style.generosity * (level - 0.625) < -0.125 for level in levels)
    reason = f"The user's ratings average {means[0]:.1f} in the window and {means[1]:.1f} overall."
    return Flag("history", reason, _ids(record.window)) if wrong else None


def _ids(events: Sequence[Event]) -> tuple[str, ...]:
    return tuple(event.item.id for event in events)
