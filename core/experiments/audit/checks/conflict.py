"""Two traits of one profile take opposite stances on one subject."""

from ....domain import Trait
from ..results import Flag
from .protocol import Check, Evidence


class Contradiction(Check):
    name, label, weight = "conflict", "Contradiction", 60
    about = "The profile also says the opposite."

    def in_profile(self, trait: Trait, evidence: Evidence) -> Flag | None:
        reader = evidence.reader
        claim = reader.claim(trait.text)
        for other in evidence.profile.traits:
            theirs = reader.claim(other.text)
            # One may like comedy and dislike a kind of it. The reverse deserves a look, and so does
            # an exception that rests on the very same events.
            blanket = (claim if claim.direction < 0 else theirs).exact
            blanket |= (claim.exact or theirs.exact) and _same_events(trait, other)
            if claim.opposes(theirs) and reader.same_subject(claim, theirs, broadly=blanket):
                return self.flag(f"The profile also says “{other.text}”", other.evidence)
        return None


def _same_events(first: Trait, second: Trait) -> bool:
    ours, theirs = set(first.evidence), set(second.evidence)
    return len(ours & theirs) > len(ours | theirs) / 2
