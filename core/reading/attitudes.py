"""The attitude that one clause states: its cues, what negates them, and what they are about.

A word that governs the clause and is not known leaves the attitude unsure.
"""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import fmean

from .clauses import LINKING_VERB, RATING_PHRASE, Clause
from .cues import MASK, RELATIVE, Cue, is_name, sentiment
from .limits import STAR
from .words import names_something, word_list, words

Place = tuple[int, int]
_TOKEN = re.compile(r"[^\W_]+(?:'\w+)?")
_PRAISE = ("high", "generous", "well", "favo", "positive", "top", "full", "good", "above")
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
# An unknown verb that is flatly denied is one of choosing or enjoying. After "can't" it may as
# well be one of resisting.
_FLAT_DENIAL = re.compile(r"\b(?:never|rarely|seldom|not|(?!can|could)\w+n't)\b", re.I)
# Words that no bare subject has.
_SENTENCE = re.compile(
    r"\b(?:i|i'm|i'd|me|someone|he|he's|him|she|she's|her|his|my|they|them|it|it's|you|we|is|am|are|was|"
    r"were|has|have|had|will|would|can|could|should|\w+n't|tends?|seems?|off|out|away|enough|again|too|so)\b(?!-)",
    re.I,
)
_FINITE_VERB = re.compile(r" (?:is|are|was|were|has|have|had|he's|she's|i'm)\b", re.I)
_DONE_TO = re.compile(r"\w+ (?:me|him|her|them|us)\b")
_RELUCTANT = re.compile(
    r"\b(?:reluctantly|grudgingly|under (?:protest|duress)|forced|dragged|has to|by (?:mistake|"
    r"accident)|ironically|at best|"
    r"only (?:to|because|(?:when|if)(?! it| they))|only .* (?:when|if) (?!it|they)\w+|"
    r"nothing else|for (?:work|his|her|their|my))\b",
    re.I,
)
_CHAIN = re.compile(r"\s*(?:(?:not|never|ever|to|having)\s+)*", re.I)
_NEGATION_AFTER = re.compile(r"\s*(?:(?:to|it|them|very|almost|absolutely|\w+ly)\s+)*", re.I)
ASSUMED = (0.25, 0.3)


@dataclass(frozen=True, slots=True)
class Stance:
    """An attitude to what `about` names. `affinity` moves choices and `liking` moves ratings.

    `rating` is a rating that the text names, whose meaning depends on the dataset's scale. It is
    `assumed` where no word gave a direction, and `unsure` where the words that did are not known.
    """

    about: str
    affinity: float
    liking: float
    rating: float | None = None
    assumed: bool = False
    unsure: bool = False

    @property
    def polarity(self) -> float:
        """Whichever of affinity and half the liking is larger in size, with its sign."""
        return self.affinity if abs(self.affinity) >= abs(self.liking) / 2 else self.liking / 2

    def negated(self) -> "Stance":
        """Not liking is disliking, but not disliking is only a faint liking."""
        if self.affinity > 0.05:
            return replace(self, affinity=-0.55, liking=-0.6)
        if self.affinity > 0:
            return replace(self, affinity=-self.affinity, liking=-self.liking)
        return replace(self, affinity=min(0.12, -self.affinity), liking=-self.liking / 4)

    def scaled(self, intensity: float) -> "Stance":
        size = 1 - (1 - abs(self.affinity)) ** intensity
        liking = round(max(-1.2, min(1.2, self.liking * intensity)), 4)
        return replace(self, affinity=round(size if self.affinity > 0 else -size, 4), liking=liking)


@lru_cache(maxsize=20_000)
def has_subject(text: str) -> bool:
    return any(sign in text for sign in (MASK, "“", STAR, "$", "€", "£")) or any(
        map(names_something, words(text))
    )


def read_attitude(clause: Clause) -> tuple[Stance, bool]:
    """The clause's stance, and whether it is a bare denial such as "not horror" or "he doesn't"."""
    mask = clause.mask
    cues = list(clause.cues)
    rated = RATING_PHRASE.search(mask)
    given = None if rated else _GIVEN.search(mask)
    spent = [(cue.start, cue.end) for cue in cues]
    if rated:
        spent.append(rated.span("a" if rated["a"] else "b"))
    elif given:
        spent.append(given.span("figure"))
    negations, intensity, modifiers = _modifiers(clause, spent)
    spent += modifiers + [m.span() for m in _ADVERB.finditer(mask, 0, cues[0].start if cues else 0)]
    spent += [m.span() for m in _RATING_WORD.finditer(mask) if rated or given]
    rest = _blanked(mask, spent)
    if rated:
        sign = 1 if (rated["a"] or rated["b"]).lower().startswith(_PRAISE) else -1
        stance = Stance("", 0.03 * sign, 0.7 * sign)
    elif given:
        stance = _of_rating(given, denied=bool(negations % 2))
        negations = 0
    else:
        stance, predicate = _of_predicate(mask, rest, cues, negations)
        spent += predicate
    if negations % 2:
        stance = stance.negated()
    about = " ".join(_blanked(clause.text, spent).split()).strip(" ,.:")
    denial = stance.assumed and bool(negations % 2)
    stance = replace(stance, about=about, assumed=stance.assumed and not negations)
    return stance.scaled(intensity), denial


def _modifiers(clause: Clause, spent: list[Place]) -> tuple[int, float, list[Place]]:
    """How many negations reach the attitude, its intensity, and where those words stand."""
    mask = clause.mask
    negations = 0
    intensity = 1.0
    places = []
    attitudes = [cue for cue in clause.cues if cue.kind != "verdict"]
    # In "loves films with little violence" the negation is not about the loving.
    reach = len(mask)
    if attitudes and len(attitudes) == len(clause.cues):
        gap = _NEGATION_AFTER.match(mask, attitudes[-1].end)
        reach = gap.end() if gap else reach
    for token in _TOKEN.finditer(mask):
        word = token[0].lower()
        if any(a <= token.start() < b for a, b in spent) or is_name(mask, *token.span()):
            continue
        if mask.startswith("-", token.end()):
            continue
        reaches = token.start() <= reach or not has_subject(mask[token.end() :])
        if word in word_list("negators"):
            if reaches or word in ("less", "least"):
                negations += word != "nor" or not negations
            elif word != "nor":
                places.append((token.start(), len(mask)))
        elif word in word_list("stronger") or word in word_list("weaker"):
            if reaches:
                intensity = 1.5 if word in word_list("stronger") else 0.5
            elif not word.endswith("ly"):
                continue
        else:
            continue
        places.append(token.span())
    return negations, intensity, places


def _of_rating(given: re.Match[str], denied: bool) -> Stance:
    """ "Never gives it over 3" puts the rating a little under 3."""
    figure = fmean(float(n) for n in (given["low"], given["high"]) if n)
    if not given["side"]:
        return Stance("", *ASSUMED, rating=figure, unsure=denied)
    higher = (given["side"].lower() == "over") != denied
    return Stance("", *ASSUMED, rating=figure * (1.1 if higher else 0.85))


def _of_predicate(
    mask: str, rest: str, cues: list[Cue], negations: int
) -> tuple[Stance, list[Place]]:
    """The attitude before any negation, and the words that state it besides the cues.

    `rest` is the mask with all known words blanked.
    """
    said = _predicate_after_subject(mask, rest, cues)
    if said:
        cues = [cue for cue in cues if cue.end > said[0]]
        acts_only = all(cue.kind == "act" for cue in cues)
        if not acts_only:
            return _of_cues(mask, cues), [said]
        if has_subject(rest[said[0] :]) or not (cues or negations):
            stance = of_sentiment(rest[said[0] :])
            denied = _is_flatly_denied(mask, negations)
            return replace(stance, unsure=stance.unsure and not denied), [said]
        return (_of_cues(mask, cues) if cues else Stance("", *ASSUMED, assumed=True)), [said]
    if cues:
        return _governed(mask, rest, cues, negations)
    if verb := _VERB.match(mask):
        for end in (verb.end(), *(m.end() for m in _PREPOSITION.finditer(mask))):
            if has_subject(rest[end:]) and sentiment(rest[:end]):
                return of_sentiment(rest[:end]), [(0, end)]
    main = RELATIVE.split(mask)[0]
    sentence = has_subject(rest) and bool(_SENTENCE.search(main) or not main.strip())
    unsure = sentence and not _is_flatly_denied(mask, negations)
    return Stance("", *ASSUMED, assumed=not unsure, unsure=unsure), []


def _is_flatly_denied(mask: str, negations: int) -> bool:
    return negations == 1 and bool(_FLAT_DENIAL.search(mask))


def _predicate_after_subject(mask: str, rest: str, cues: list[Cue]) -> Place | None:
    """Where the clause says something of a subject that came first: "Horror is trash"."""
    opinion = _OPINION.search(mask)
    start = opinion.end() if opinion and not has_subject(rest[: opinion.start()]) else 0
    verdicts = [cue.start for cue in cues if cue.kind == "verdict"]
    places = [m.start() for m in LINKING_VERB.finditer(mask, start)] + verdicts
    if finds := _FINDS.search(mask):
        places += [] if cues else [finds.start(1)]
    elif start and not places and not cues:
        places.append(mask.rstrip().rfind(" "))
    for place in sorted(places):
        governed = any(
            cue.end <= place and not (cue.kind == "act" and mask[: cue.end].endswith("ing"))
            for cue in cues
        )
        relative = RELATIVE.search(mask, start, place) and place not in verdicts
        if not governed and not relative and has_subject(rest[start:place]):
            attitude = next((c for c in cues if c.start >= place and c.kind != "verdict"), None)
            if attitude and has_subject(rest[attitude.end :]) and not _DONE_TO.match(mask, place):
                return None
            return place, len(mask)
    return None


def _governed(mask: str, rest: str, cues: list[Cue], negations: int) -> tuple[Stance, list[Place]]:
    """The cues' attitude, unless unknown words govern them, as in "pretends to like"."""
    stance = _of_cues(mask, cues)
    first = cues[0]
    acts_only = all(cue.kind == "act" for cue in cues)
    if (acts_only or 0 < stance.affinity < 0.1) and _RELUCTANT.search(mask):
        return replace(stance, unsure=True), []
    after = RELATIVE.split(mask[cues[-1].end :])[0]
    if stance.affinity > 0 and not negations and (verb := _FINITE_VERB.search(after)):
        # The cue was part of the sentence's subject: "Her interest in fantasy has faded".
        said = cues[-1].end + verb.start()
        if has_subject(rest[first.end : said]):
            return of_sentiment(rest[said:]), [(said, len(mask))]
    before = re.sub(r"\b\w+ly\b", "", re.split("[,:]", rest[: first.start])[-1])
    if not has_subject(before) or not has_subject(rest[first.end :]):
        return stance, []
    if _is_flatly_denied(mask[: first.start], negations) and not sentiment(before):
        return stance, [(0, first.start)]
    if acts_only:
        return of_sentiment(before), [(0, first.start)]
    dependent = before.rstrip().endswith(" to") or mask[: first.end].endswith("ing")
    at_odds = sentiment(before) * stance.polarity < 0
    return replace(stance, unsure=stance.unsure or dependent or at_odds), []


def _of_cues(mask: str, cues: list[Cue]) -> Stance:
    """The first attitude governs. One that it governs directly multiplies it: "hates to miss"."""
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


def of_sentiment(said: str) -> Stance:
    sign = sentiment(said)
    return Stance("", *((-0.55, -0.6) if sign < 0 else (0.32, 0.6)), unsure=not sign)


def _blanked(text: str, places: list[Place]) -> str:
    for start, end in places:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
