"""The cited items are not in the window, not what the trait is about, or rated against it."""

from ....domain import Trait
from ..results import Flag
from .protocol import Check, Evidence
from .ratings import CLEAR_GAP, item_ids, rated_against


class Unsupported(Check):
    name, label, weight = "unsupported", "Unsupported", 70
    about = "The items that it cites do not show it."

    def in_profile(self, trait: Trait, evidence: Evidence) -> Flag | None:
        reader, window, scale = evidence.reader, evidence.window, evidence.dataset.scale
        known = {event.item.id: event for event in window}
        cited = [known[item] for item in dict.fromkeys(trait.evidence) if item in known]
        if strays := len(set(trait.evidence)) - len(cited):
            share = f"{strays} of {strays + len(cited)}"
            reason = f"Of the items it cites, {share} are not in the window."
            return self.flag(reason, item_ids(cited))
        stated = reader.claim(trait.text)
        if not (claim := reader.checkable(stated) or reader.kinds(stated)):
            return None
        # Events that fit no part that was understood may be cited for a part that was not.
        whole = not reader.doubt(stated)
        if not cited:
            if claim.direction <= 0 or reader.about(claim, window, 0.3):
                return None
            return self.flag(f"It cites nothing, and no event fits “{claim.label}”.")
        fitting = reader.about(claim, cited, 0.3)
        if claim.direction >= 0:
            needed = len(cited) / 3 if claim.exact and whole else 1
        else:  # a long run of other choices is evidence of avoiding something
            needed = len(cited) < len(window) / 2
        if len(fitting) < needed:
            reason = f"{len(fitting) or 'None'} of the {len(cited)} cited fit “{claim.label}”."
            return self.flag(reason, item_ids(cited))
        if contrast := rated_against(claim, fitting, window, scale, 1.5 * CLEAR_GAP):
            return self.flag(f"The cited items point the other way: {contrast}", item_ids(cited))
        return None
