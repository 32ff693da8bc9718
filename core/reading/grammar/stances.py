"""Reads what a whole trait is for and against, by reading each clause in its context."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import count

from ..engagement import as_ratings
from .attitudes import Stance, from_sentiment, read_attitude
from .clauses import (
    COMPARISONS,
    EXCEPTIONS,
    QUANTIFIER,
    REASONS,
    Clause,
    has_subject,
    split_clauses,
)
from .cues import masked
from .paraphrase import paraphrase

# Marks a background clause: one about the past, a pretence or other people. It does not state the
# person's present taste.
_BACKGROUND = re.compile(
    r"\b(?:used? to(?= \w)|formerly|former|previously|at first|initially|originally|in the past|"
    r"once(?! (?:a|in|again|more)\b)|years ago|back (?:then|in the day)|growing up|grew up|"
    r"as a (?:kid|child|teen\w*|student|boy|girl)|when (?:\w+ (?:was|were) )?young\w*|"
    r"in (?:college|(?:his|her|my|their) (?:youth|teens|twenties))|pretends?(?: to)?|"
    r"(?:tried|tries|wants?|wanted|expected|supposed|ought) to(?= like| love| enjoy| hate| get)|"
    r"wish(?:es)? \w+ (?:could|liked)|thought \w+(?:'d| would))\b|"
    r"^\s*(?:(?:his|her|my|their) (?:wife|husband|partner|friends?|kids|family|mother|father|"
    r"sister|brother)|friends|others|everyone(?: else)?|most people|people|critics)\b(?! ?-)",
    re.I,
)
_PAST = re.compile(
    r"^\W*(?:(?:i|he|she|they) )?(?:\w+ly |never )?(?:was|were|didn't|\w+ed)\b", re.I
)
_PRESENT = re.compile(r"\b(?:now|nowadays|these days|today|lately|any ?more|no longer)\b", re.I)
_ENDED = re.compile(r"\b(?:stopped|quit|gave up|went off|outgrew|lost|fell|since|ever)\b", re.I)
_STILL = re.compile(r"\b(?:still|always) (?:do|does|is|am|will)\W*$", re.I)
# Indecision, a question, sarcasm or a denied condition, any of which makes the whole trait unsure.
_UNDECIDED = re.compile(
    r"\b(?:not sure|unsure|undecided|(?:can't|hasn't) decided?|whether|mixed feelings|"
    r"on the fence|depends|(?:may|might) (?:or|not)|take (?:it )?or leave|love.hate|loves? to hate|"
    r"hit (?:and|or) miss|neither (?:\w+s|for) nor (?:\w+s|against)(?= \w)|"
    r"^(?:who|why|what|how|does|do|is|would)\b[^.;!?]*\?$|"
    r"^(?:if|when|whenever)\b[^,.;]*(?:\bnot?|n't)|"
    r"no (?:strong )?(?:opinion|feelings|view)|"
    r"neutral|yeah,? right|as if|said no ?one|oh,? (?:great|joy|good|sure)|just what|"
    r"either way|sometimes \w+ and sometimes)\b",
    re.I,
)
# "Put on a western and he's asleep"
_STATE = re.compile(r"\s*(?:i'm|he's|she's|they're) (?!not|never)", re.I)
_LESSER = re.compile(r"\b(?:less|fewer|worse|lower)\b", re.I)
_TITLE = re.compile("“[^”]*”")
_NUMBERED = re.compile(r"“(\d+)”")
_RUNNER_UP = -0.2  # the affinity and the liking for B in "prefers A over B"


def read_stances(text: str) -> tuple[Stance, ...]:
    """Return a stance for each thing that a text is for or against.

    "Likes X but not Y" gives two. A subject that is named with no attitude is a mild liking.
    """
    titles = [] if '"' in text else _TITLE.findall(text)
    if not titles:
        return _stances(text)
    # A quotation holds no cue, so sentences that differ only in their titles are parsed once.
    numbers = count()
    stances = _stances(_TITLE.sub(lambda _: f"“{next(numbers)}”", text))
    return tuple(
        replace(stance, about=_NUMBERED.sub(lambda m: titles[int(m[1])], stance.about))
        for stance in stances
    )


@lru_cache(maxsize=30_000)
def _stances(text: str) -> tuple[Stance, ...]:
    text = paraphrase(as_ratings(text))
    if _UNDECIDED.search(masked(text)):
        return (Stance(text, 0.0, 0.0, unsure=True),)
    clauses = list(split_clauses(text))
    stances: list[Stance] = []
    background: Stance | None = None
    last: tuple[Clause, Stance] | None = None
    for n, clause in enumerate(clauses):
        is_background = _is_background(clause, clauses[n + 1 :])
        stance, denial = read_attitude(_without_background(clause))
        if last and not denial:
            stance = _in_context(clause, stance, *last)
        elif last and not has_subject(stance.about):
            # "He doesn't" denies whatever came before.
            stance = replace(last[1].negated(), about="", assumed=False)
        last = clause, stance
        if is_background and has_subject(stance.about):
            background = stance
            stances.append(replace(stance, unsure=True))
        elif clause.connective in REASONS and stances and not stance.assumed and clause.cues:
            continue  # a reason explains a taste, and is not another one
        elif has_subject(stance.about):
            stances.append(stance)
        elif stances and clause.connective not in (*COMPARISONS, *REASONS) and not is_background:
            # "Used to love horror, and still does" brings the background stance back.
            if background and _STILL.search(clause.mask):
                stance = background
            _refer_back(stances, stance)
        elif not stances and not stance.assumed:
            stances.append(stance)
    return _finalised(stances)


def _is_background(clause: Clause, later: list[Clause]) -> bool:
    """Whether a clause is about something other than the person's present taste."""
    if _PRESENT.search(clause.mask) or _ENDED.search(clause.mask):
        return False
    if _BACKGROUND.search(clause.mask):
        return True
    # The past tense is background only in contrast: "Liked horror, but now prefers comedy".
    return bool(_PAST.match(clause.mask)) and any(_PRESENT.search(other.mask) for other in later)


def _without_background(clause: Clause) -> Clause:
    """Blank out words such as "used to", which are part of neither subject nor attitude."""
    text = clause.text
    mask = clause.mask
    for match in (*_BACKGROUND.finditer(mask), *re.finditer(r"\bthese days\b", mask, re.I)):
        start, end = match.span()
        blank = " " * (end - start)
        text = text[:start] + blank + text[end:]
        mask = mask[:start] + blank + mask[end:]
    return replace(clause, text=text, mask=mask)


def _in_context(clause: Clause, stance: Stance, before: Clause, previous: Stance) -> Stance:
    """Correct the stance of a clause that takes its attitude from the clause before.

    That is an exception ("except horror"), the second half of a comparison ("rather than horror"),
    a reason, or the rest of a list.
    """
    inherited = replace(previous, about=stance.about, assumed=False, rating=None)
    has_own_attitude = any(cue.kind != "act" for cue in clause.cues)
    if clause.connective in COMPARISONS:
        if previous.polarity > 0:
            return replace(inherited, affinity=_RUNNER_UP, liking=_RUNNER_UP)
        if clause.connective == "less-than" or _LESSER.search(before.mask):
            return inherited.negated()
        # "Hates horror more than drama" does not say what the person makes of drama.
        return replace(inherited, about="")
    if clause.connective in EXCEPTIONS and not has_own_attitude:
        if previous.rating is not None:
            return replace(stance, unsure=True)
        return inherited.negated()
    if stance.unsure and not clause.cues and _STATE.match(clause.mask):
        return from_sentiment(clause.mask)
    if stance.assumed and has_subject(stance.about):
        if clause.connective in REASONS:
            return inherited.scaled(0.3)
        if clause.connective == "":
            return _continued(clause, stance, before, previous)
        if clause.connective != ".":
            return replace(stance, assumed=False, unsure=True)
    return stance


def _continued(clause: Clause, stance: Stance, before: Clause, previous: Stance) -> Stance:
    """The stance of a part that follows a comma or an "and", and states no attitude itself.

    After a liking it is liked too. After a plain denial, a quantifier turns the direction: "no
    horror, only comedy". Anything else could go either way.
    """
    if previous.polarity > 0:
        return replace(previous, about=stance.about)
    plainly_denied = previous.denied and all(cue.kind == "act" for cue in before.cues)
    is_contrast = plainly_denied and not previous.unsure and bool(QUANTIFIER.match(clause.mask))
    return replace(stance, assumed=False, unsure=not is_contrast)


def _refer_back(stances: list[Stance], stance: Stance) -> None:
    """Apply a stance with no subject to the previous subject: "... but rates them low"."""
    earlier = stances[-1]
    if stance.assumed:
        return
    of_ratings = stance.rating is not None or abs(stance.affinity) < 0.05
    overruled = (stance.polarity > 0) != (earlier.polarity > 0) and not of_ratings
    if earlier.assumed or earlier.unsure or (overruled and not stance.unsure):
        stances.pop()
    # In "comedy, yes, horror, no" it is not clear how far back the last word reaches.
    in_doubt = overruled and "," in masked(earlier.about) and not earlier.unsure
    stances.append(replace(stance, about=earlier.about, unsure=stance.unsure or in_doubt))


def _finalised(stances: list[Stance]) -> tuple[Stance, ...]:
    """Make the corrections that need the whole trait, and drop stances that have no subject."""
    # An attitude that opens the trait takes the next subject: "Never again; horror".
    if len(stances) > 1 and not has_subject(stances[0].about):
        first, second, *others = stances
        if second.assumed:
            second = replace(first, about=second.about)
        stances = [second, *others]
    # Words that were not understood may deny a bare subject: "Horror? Pull the other one".
    if len(stances) > 1 and all(stance.assumed or stance.unsure for stance in stances):
        stances = [replace(stance, assumed=False, unsure=True) for stance in stances]
    return tuple(stance for stance in stances if has_subject(stance.about))
