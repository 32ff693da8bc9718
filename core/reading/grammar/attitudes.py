"""Reads the attitude of a single clause: its direction, its strength and what it is about.

The parser does not guess. If a word that it does not know may decide the direction, the stance is
marked as unsure.
"""

import re
from dataclasses import dataclass, replace
from statistics import fmean

from ..words import word_list
from .clauses import LINKING_VERB, RATING_PHRASE, Clause, has_subject, rating_word_group
from .cues import RELATIVE, Cue, is_name, sentiment

TextSpan = tuple[int, int]
"""Where some words start and end in a text."""
_TOKEN = re.compile(r"[^\W_]+(?:'\w+)?")
# How the words begin that make a rating phrase favourable: "rates it highly", "top marks".
_PRAISE = ("high", "generous", "well", "favo", "positive", "top", "full", "good", "above")
# A rating given as a figure: "gives horror 2 stars", "8/10".
_GIVEN = re.compile(
    r"(?:\b(?:rat(?:es?|ed|ings?)|scores?|giv(?:es?|ing)|gave|awards?|gets?|earns?)\b\D*?|"
    r"^\W*(?=\d\S* ?(?:stars?|out of))|(?=\b\d+/10))"
    r"(?P<figure>(?:\b(?P<side>over|under) )?(?<![$€£\d.])(?P<low>\d{1,3}(?:\.\d+)?)(?![\ds])"
    r"(?: (?:to|or) (?P<high>\d+(?:\.\d+)?))?(?: ?(?:/|out of) ?\d+)?)",
    re.I,
)
_RATING_WORD = re.compile(
    r"\b(?:rat(?:es?|ings?)|giv(?:es?|ing)|marks|scores?|stars?)\b(?!-)", re.I
)
_ADVERB = re.compile(r"\b(?!family)\w{4,}ly (?=\w*$)", re.I)
_OPINION = re.compile(r"\b(?:thinks?|believes?|feels?|says?|reckons?)(?: that)?\b", re.I)
# "Finds musicals a chore": group 1 is what is said of the subject.
_FINDS = re.compile(
    r"\b(?:finds?|considers?|deems?|calls?|regards?|views?) "
    r".+?( (?:as|to be|the|an?) .+| [a-z]+)\W*$",
    re.I,
)
# "Reacts badly to horror": a verb, and the words up to a preposition.
_VERB = re.compile(
    r"\s*(?:(?:the|this) \w+ |(?:i|they|he|she) )?(?:\w+ly |always |never |often )?"
    r"(?:am|are|have|would|will|[a-z]+[^\Wsu']s|is|has|[a-z]+ed|\w+n't)(?= )",
    re.I,
)
_PREPOSITION = re.compile(
    r"\b(?:to|towards?|on|about|with|of|for|by|at|when|whenever|during|over|from|in)\b"
)
# An unknown verb after "never" or "not" is taken to mean choosing or enjoying. After "can't" it
# could just as well mean resisting, so "can't" and "couldn't" are left out.
_FLAT_DENIAL = re.compile(r"\b(?:never|rarely|seldom|not|(?!can|could)\w+n't)\b", re.I)
# Words which show that a text is a sentence, and not only the name of a subject.
_SENTENCE = re.compile(
    r"\b(?:i|i'm|i'd|me|someone|he|he's|him|she|she's|her|his|my|they|them|it|it's|you|we|is|am|are|was|"
    r"were|has|have|had|will|would|can|could|should|\w+n't|tends?|seems?|off|out|away|enough|again|too|so)\b(?!-)",
    re.I,
)
_FINITE_VERB = re.compile(r" (?:is|are|was|were|has|have|had|he's|she's|i'm)\b", re.I)
_DONE_TO = re.compile(r"\w+ (?:me|him|her|them|us)\b")
# Signs that someone chooses a thing without wanting to: "watches horror only to please him".
_RELUCTANT = re.compile(
    r"\b(?:reluctantly|grudgingly|under (?:protest|duress)|forced|dragged|has to|by (?:mistake|"
    r"accident)|ironically|at best|"
    r"only (?:to|because|(?:when|if)(?! it| they))|only .* (?:when|if) (?!it|they)\w+|"
    r"nothing else|for (?:work|his|her|their|my))\b",
    re.I,
)
# What may stand between two cues if the first governs the second: "hates to miss".
_CHAIN = re.compile(r"\s*(?:(?:not|never|ever|to|having)\s+)*", re.I)
# What may stand between a cue and a later negation that still applies to it: "likes it not".
_NEGATION_AFTER = re.compile(r"\s*(?:(?:to|it|them|very|almost|absolutely|\w+ly)\s+)*", re.I)
# The affinity and the liking of a subject that is named with no attitude: a mild liking.
_ASSUMED = (0.25, 0.3)


@dataclass(frozen=True, slots=True)
class Stance:
    """An attitude for or against something that is still in the trait's own words (`about`).

    `affinity` is its effect on choices and `liking` its effect on ratings, as in `Taste`.
    `rating` is a figure that the text names, whose meaning depends on the dataset's scale. The
    stance is `assumed` if no word gave a direction, and `unsure` if unknown words may have.
    It is `denied` if it has a negation, and `trails` if it follows its subject ("Horror is dull").
    """

    about: str
    affinity: float
    liking: float
    rating: float | None = None
    assumed: bool = False
    unsure: bool = False
    denied: bool = False
    trails: bool = False

    @property
    def polarity(self) -> float:
        """The overall direction and strength: the affinity, or half the liking if that is more."""
        return self.affinity if abs(self.affinity) >= abs(self.liking) / 2 else self.liking / 2

    def negated(self) -> "Stance":
        """Return the stance after a "not".

        Not liking is disliking, but not disliking is only a faint liking.
        """
        if self.affinity > 0.05:
            return replace(self, affinity=-0.55, liking=-0.6)
        if self.affinity > 0:
            return replace(self, affinity=-self.affinity, liking=-self.liking)
        return replace(self, affinity=min(0.12, -self.affinity), liking=-self.liking / 4)

    def scaled(self, intensity: float) -> "Stance":
        """Return a stronger stance if `intensity` is above 1, or a weaker one if it is below."""
        size = 1 - (1 - abs(self.affinity)) ** intensity
        affinity = size if self.affinity > 0 else -size
        liking = max(-1.2, min(1.2, self.liking * intensity))
        return replace(self, affinity=round(affinity, 4), liking=round(liking, 4))


def read_attitude(clause: Clause) -> tuple[Stance, bool]:
    """Return the clause's stance, and whether the clause is a bare denial.

    A bare denial has a negation but no cue: "not horror", "he doesn't". The stance is about
    whatever words are left once those that state the attitude have been used up.
    """
    mask = clause.mask
    cues = list(clause.cues)
    rated = RATING_PHRASE.search(mask)
    given = None if rated else _GIVEN.search(mask)

    used = [(cue.start, cue.end) for cue in cues]
    if rated:
        used.append(rated.span(rating_word_group(rated)))
    elif given:
        used.append(given.span("figure"))
    negations, intensity, modifiers = _modifiers(clause, used)
    used += modifiers
    if cues:
        used += [adverb.span() for adverb in _ADVERB.finditer(mask, 0, cues[0].start)]
    if rated or given:
        used += [word.span() for word in _RATING_WORD.finditer(mask)]

    if rated:
        sign = 1 if rated[rating_word_group(rated)].lower().startswith(_PRAISE) else -1
        stance = Stance("", 0.03 * sign, 0.7 * sign)
    elif given:
        stance = _from_figure(given, denied=bool(negations % 2))
        negations = 0
    else:
        stance, predicate = _from_predicate(mask, _blanked(mask, used), cues, negations)
        used += predicate
    if negations % 2:
        stance = stance.negated()

    about = " ".join(_blanked(clause.text, used).split()).strip(" ,.:")
    denial = stance.assumed and bool(negations % 2)
    stance = replace(
        stance,
        about=about,
        assumed=stance.assumed and not negations,
        denied=bool(negations),
        trails=bool(used) and has_subject(mask[: min(used)[0]]),
    )
    return stance.scaled(intensity), denial


def _modifiers(clause: Clause, used: list[TextSpan]) -> tuple[int, float, list[TextSpan]]:
    """Find the words that modify the attitude, such as "not" and "really".

    Returns the number of negations, the intensity, and the positions of those words.
    """
    mask = clause.mask
    scope_end = _end_of_scope(clause)
    negations = 0
    intensity = 1.0
    positions = []
    for token in _TOKEN.finditer(mask):
        word = token[0].lower()
        if any(start <= token.start() < end for start, end in used):
            continue
        if is_name(mask, *token.span()) or mask.startswith("-", token.end()):
            continue
        in_scope = token.start() <= scope_end or not has_subject(mask[token.end() :])
        if word in word_list("negators"):
            if in_scope or word in ("less", "least"):
                # "Neither ... nor" is a single negation.
                if word != "nor" or not negations:
                    negations += 1
            elif word != "nor":
                positions.append((token.start(), len(mask)))
        elif word in word_list("stronger") or word in word_list("weaker"):
            if in_scope:
                intensity = 1.5 if word in word_list("stronger") else 0.5
            elif not word.endswith("ly"):
                continue
        else:
            continue
        positions.append(token.span())
    return negations, intensity, positions


def _end_of_scope(clause: Clause) -> int:
    """The last position at which a modifier applies to the attitude, and not to its subject.

    In "loves films with little violence" the negation is not about the loving.
    """
    if not clause.cues or any(cue.kind == "verdict" for cue in clause.cues):
        return len(clause.mask)
    gap = _NEGATION_AFTER.match(clause.mask, clause.cues[-1].end)
    return gap.end() if gap else len(clause.mask)


def _from_figure(given: re.Match[str], denied: bool) -> Stance:
    """The stance of a rating given as a figure. "Never gives it over 3" is a little under 3."""
    figure = fmean(float(n) for n in (given["low"], given["high"]) if n)
    if not given["side"]:
        return Stance("", *_ASSUMED, rating=figure, unsure=denied)
    higher = (given["side"].lower() == "over") != denied
    return Stance("", *_ASSUMED, rating=figure * (1.1 if higher else 0.85))


def _from_predicate(
    mask: str, rest: str, cues: list[Cue], negations: int
) -> tuple[Stance, list[TextSpan]]:
    """The stance before any negation, and the words other than cues that state it.

    `rest` is the mask with all the words that are already explained blanked out.
    """
    if predicate := _predicate_after_subject(mask, rest, cues):
        return _from_trailing_predicate(mask, rest, cues, negations, predicate[0]), [predicate]
    if cues:
        return _from_cues_in_context(mask, rest, cues, negations)

    # There is no cue, but the opening verb may have a sentiment: "Reacts badly to horror".
    if verb := _VERB.match(mask):
        ends = [verb.end(), *(preposition.end() for preposition in _PREPOSITION.finditer(mask))]
        for end in ends:
            if has_subject(rest[end:]) and sentiment(rest[:end]):
                return from_sentiment(rest[:end]), [(0, end)]

    # What is left is either a bare subject, or a sentence that was not understood.
    main_clause = RELATIVE.split(mask)[0]
    is_sentence = has_subject(rest) and bool(
        _SENTENCE.search(main_clause) or not main_clause.strip()
    )
    unsure = is_sentence and not _is_flatly_denied(mask, negations)
    return Stance("", *_ASSUMED, assumed=not unsure, unsure=unsure), []


def _from_trailing_predicate(
    mask: str, rest: str, cues: list[Cue], negations: int, start: int
) -> Stance:
    """The stance of a clause such as "Horror is trash", whose predicate begins at `start`."""
    cues = [cue for cue in cues if cue.end > start]
    if any(cue.kind != "act" for cue in cues):
        return _from_cues(mask, cues)
    if has_subject(rest[start:]) or not (cues or negations):
        stance = from_sentiment(rest[start:])
        return replace(stance, unsure=stance.unsure and not _is_flatly_denied(mask, negations))
    if cues:
        return _from_cues(mask, cues)
    return Stance("", *_ASSUMED, assumed=True)


def _is_flatly_denied(mask: str, negations: int) -> bool:
    return negations == 1 and bool(_FLAT_DENIAL.search(mask))


def _predicate_after_subject(mask: str, rest: str, cues: list[Cue]) -> TextSpan | None:
    """Find the predicate of a clause whose subject comes first: "is trash" in "Horror is trash"."""
    start = 0
    opinion = _OPINION.search(mask)
    if opinion and not has_subject(rest[: opinion.start()]):
        start = opinion.end()  # skips "She thinks that"

    verdicts = [cue.start for cue in cues if cue.kind == "verdict"]
    candidates = [verb.start() for verb in LINKING_VERB.finditer(mask, start)] + verdicts
    if not cues:
        if finds := _FINDS.search(mask):
            candidates.append(finds.start(1))
        elif start and not candidates:
            candidates.append(mask.rstrip().rfind(" "))

    for place in sorted(candidates):
        # An earlier cue governs the clause, unless it is part of the subject: "Watching horror".
        governed = any(
            cue.end <= place and not (cue.kind == "act" and mask[: cue.end].endswith("ing"))
            for cue in cues
        )
        in_relative_clause = RELATIVE.search(mask, start, place) and place not in verdicts
        if governed or in_relative_clause or not has_subject(rest[start:place]):
            continue
        attitude = next((cue for cue in cues if cue.start >= place and cue.kind != "verdict"), None)
        if attitude and has_subject(rest[attitude.end :]) and not _DONE_TO.match(mask, place):
            return None
        return place, len(mask)
    return None


def _from_cues_in_context(
    mask: str, rest: str, cues: list[Cue], negations: int
) -> tuple[Stance, list[TextSpan]]:
    """The stance of the cues, unless unknown words around them may change its meaning."""
    stance = _from_cues(mask, cues)
    first = cues[0]
    acts_only = all(cue.kind == "act" for cue in cues)
    if (acts_only or 0 < stance.affinity < 0.1) and _RELUCTANT.search(mask):
        return replace(stance, unsure=True), []
    after = RELATIVE.split(mask[cues[-1].end :])[0]
    if stance.affinity > 0 and not negations and (verb := _FINITE_VERB.search(after)):
        # The cue was part of the sentence's subject: "Her interest in fantasy has faded".
        predicate = cues[-1].end + verb.start()
        if has_subject(rest[first.end : predicate]):
            return from_sentiment(rest[predicate:]), [(predicate, len(mask))]

    # Unknown words before the first cue may govern it, as in "claims to like".
    before = re.sub(r"\b\w+ly\b", "", re.split("[,:]", rest[: first.start])[-1])
    if not has_subject(before) or not has_subject(rest[first.end :]):
        return stance, []
    if _is_flatly_denied(mask[: first.start], negations) and not sentiment(before):
        return stance, [(0, first.start)]
    if acts_only:
        return from_sentiment(before), [(0, first.start)]
    dependent = before.rstrip().endswith(" to") or mask[: first.end].endswith("ing")
    at_odds = sentiment(before) * stance.polarity < 0
    # Each side may have a direction of its own: "comedy yes horror no".
    two_sided = bool(negations) and not _FLAT_DENIAL.search(mask, 0, first.start)
    return replace(stance, unsure=stance.unsure or dependent or at_odds or two_sided), []


def _from_cues(mask: str, cues: list[Cue]) -> Stance:
    """The stance of the first cue, combined with a negative cue that it governs directly.

    "Likes to avoid" is against its subject, and "hates to miss" is for it. Cues of action, such as
    "watches", count only if there are no others.
    """
    first, *others = [cue for cue in cues if cue.kind != "act"] or cues
    stance = Stance("", first.affinity, first.liking)
    if not others or others[0].affinity > 0:
        return stance
    second = Stance("", others[0].affinity, others[0].liking)
    if mask[first.end : others[0].start].strip() in ("being", "to be", "getting"):
        return stance
    if not _CHAIN.fullmatch(mask, first.end, others[0].start):
        return replace(stance, unsure=first.affinity > 0 and not RELATIVE.search(mask))
    if first.affinity > 0:
        return second
    avoidance = second.liking > -0.5 and first.kind != "verdict"
    return second.negated() if avoidance else stance


def from_sentiment(text: str) -> Stance:
    """Return the stance that the sentiment of some words suggests, unsure if they have none."""
    sign = sentiment(text)
    if sign < 0:
        return Stance("", -0.55, -0.6)
    return Stance("", 0.32, 0.6, unsure=not sign)


def _blanked(text: str, positions: list[TextSpan]) -> str:
    for start, end in positions:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
