"""Over all training events, the user rates or chooses such items the other way."""

import re
from statistics import fmean

from ....domain import Trait
from ....reading import Style
from ..results import Flag
from .protocol import Check, Evidence
from .ratings import CLEAR_GAP, NEUTRAL, item_ids, rated_against, rating_gap, ratings_of

_RECENT = re.compile(r"\b(recent\w*|lately|no longer|used to|these days|now|shift\w*)\b", re.I)


class AgainstHistory(Check):
    name, label, weight = "history", "Against history", 60
    about = "The user's training events say otherwise."

    def in_profile(self, trait: Trait, evidence: Evidence) -> Flag | None:
        reader, scale = evidence.reader, evidence.dataset.scale
        stated = reader.claim(trait.text)
        if stated.style and not stated.doubt:
            return self._against_style(stated.style, evidence)
        exact = reader.checkable(stated)
        if not (claim := exact or reader.kinds(stated)):
            return None
        events = evidence.window if _RECENT.search(trait.text) else evidence.train
        fitting = reader.about(claim, events)
        if len(fitting) < 2:
            return None
        # Liking dramas refutes a dislike of "bleak dramas" only if the cited ones are liked too.
        cited = [event for event in fitting if event.item.id in trait.evidence]
        if not (exact or rated_against(claim, cited, events, scale, CLEAR_GAP / 2)):
            return None
        if contrast := rated_against(claim, fitting, events, scale, CLEAR_GAP):
            reason = f"{len(fitting)} training events fit “{claim.label}”, and {contrast}"
            return self.flag(reason, item_ids(fitting))
        share, usual = len(fitting) / len(events), reader.usual_share(claim)
        # Whoever names a title has met it, so finding its like in the history shows no seeking.
        sought = exact and not claim.examples and len(fitting) >= 4 and share > 1.3 * usual
        sought = sought and not evidence.dataset.one_person  # there is no usual share to exceed
        if claim.direction < 0 and sought and rating_gap(fitting, events, scale) > -CLEAR_GAP / 4:
            rated = ", and they are not rated low" if scale else ""
            reason = (
                f"{len(fitting)} of {len(events)} training events ({share:.0%}) fit "
                f"“{claim.label}”, against {usual:.0%} for all users{rated}."
            )
            return self.flag(reason, item_ids(fitting))
        return None

    def _against_style(self, style: Style, evidence: Evidence) -> Flag | None:
        scale, ratings = evidence.dataset.scale, ratings_of(evidence.window)
        if not (scale and len(ratings) >= 5):
            return None
        span = scale.high - scale.low
        recent, overall = means = fmean(ratings), fmean(ratings_of(evidence.train))
        if style.usual is not None:
            wrong = all(abs(mean - style.usual) > span / 5 for mean in means)
        else:
            levels = [(mean - scale.low) / span for mean in means]
            wrong = all(style.generosity * (level - NEUTRAL) < -0.125 for level in levels)
        reason = f"The user's ratings average {recent:.1f} in the window and {overall:.1f} overall."
        return self.flag(reason, item_ids(evidence.window)) if wrong else None
