"""What each clause of a trait is for or against, given the others. Needs no catalogue."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import count

from .attitudes import Stance, has_subject, of_sentiment, read_attitude
from .clauses import COMPARISONS, EXCEPTIONS, REASONS, Clause, split_clauses
from .cues import masked
from .engagement import as_ratings
from .paraphrase import paraphrase

# What was once so, only seems so, or is so of others, is not the person's taste today.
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
_UNDECIDED = re.compile(
    r"\b(?:not sure|unsure|undecided|(?:can't|hasn't) decided?|whether|mixed feelings|"
    r"on the fence|depends|(?:may|might) (?:or|not)|take (?:it )?or leave|love.hate|loves? to hate|"
    r"hit (?:and|or) miss|neither (?:\w+s|for) nor (?:\w+s|against)(?= \w)|"
    r"^(?:who|why|what|how|does|do|is|would)\b[^.;!?]*\?$|"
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
_RUNNER_UP = (-0.2, -0.2)


def read_stances(text: str) -> tuple[Stance, ...]:
    """ "Likes X but not Y" gives two stances. A bare subject is a mild liking."""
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


@lru_cache(maxsize=10_000)
def _stances(text: str) -> tuple[Stance, ...]:
    text = paraphrase(as_ratings(text))
    if _UNDECIDED.search(masked(text)):
        return (Stance(text, 0.0, 0.0, unsure=True),)
    clauses = list(split_clauses(text))
    stances: list[Stance] = []
    background: Stance | None = None
    last: tuple[Clause, Stance] | None = None
    for n, clause in enumerate(clauses):
        aside = _is_background(clause, clauses[n + 1 :])
        stance, denial = read_attitude(_without_background(clause))
        if last and not denial:
            stance = _in_context(clause, stance, *last)
        elif last and not has_subject(stance.about):
            # "He doesn't" denies whatever came before.
            stance = replace(last[1].negated(), about="", assumed=False)
        last = clause, stance
        if aside and has_subject(stance.about):
            background = stance
            stances.append(replace(stance, unsure=True))
        elif clause.connective in REASONS and stances and not stance.assumed and clause.cues:
            continue
        elif has_subject(stance.about):
            stances.append(stance)
        elif stances and clause.connective not in (*COMPARISONS, *REASONS) and not aside:
            if background and _STILL.search(clause.mask):
                stance = background
            _refer_back(stances, stance)
        elif not stances and not stance.assumed:
            stances.append(stance)
    return _settled(stances)


def _is_background(clause: Clause, later: list[Clause]) -> bool:
    overtaken = any(_PRESENT.search(other.mask) for other in later)
    if _PRESENT.search(clause.mask) or _ENDED.search(clause.mask):
        return False
    return bool(_BACKGROUND.search(clause.mask) or (overtaken and _PAST.match(clause.mask)))


def _without_background(clause: Clause) -> Clause:
    """Words of time are neither subject nor attitude."""
    text = clause.text
    mask = clause.mask
    for match in (*_BACKGROUND.finditer(mask), *re.finditer(r"\bthese days\b", mask, re.I)):
        blank = " " * len(match[0])
        text, mask = (t[: match.start()] + blank + t[match.end() :] for t in (text, mask))
    return replace(clause, text=text, mask=mask)


def _in_context(clause: Clause, stance: Stance, before: Clause, previous: Stance) -> Stance:
    """An exception, the far side of a comparison and a list's tail lean on the clause before."""
    leaning = replace(previous, about=stance.about, assumed=False, rating=None)
    own = any(cue.kind != "act" for cue in clause.cues)
    if clause.connective in COMPARISONS:
        if previous.polarity > 0:
            return replace(leaning, affinity=_RUNNER_UP[0], liking=_RUNNER_UP[1])
        if clause.connective == "less-than" or _LESSER.search(before.mask):
            return leaning.negated()
        # "Hates horror more than drama" does not say what the person makes of drama.
        return replace(leaning, about="")
    if clause.connective in EXCEPTIONS and not own:
        if previous.rating is not None:
            return replace(stance, unsure=True)
        return leaning.negated()
    if stance.unsure and not clause.cues and _STATE.match(clause.mask):
        return of_sentiment(clause.mask)
    if stance.assumed and has_subject(stance.about):
        if clause.connective in REASONS:
            return leaning.scaled(0.3)
        if clause.connective == "":
            return replace(previous, about=stance.about)
        if clause.connective != ".":
            return replace(stance, assumed=False, unsure=True)
    return stance


def _refer_back(stances: list[Stance], stance: Stance) -> None:
    """A clause with no subject of its own is about the last one's: "... but rates them low"."""
    earlier = stances[-1]
    if stance.assumed:
        return
    of_ratings = stance.rating is not None or abs(stance.affinity) < 0.05
    overruled = (stance.polarity > 0) != (earlier.polarity > 0) and not of_ratings
    if earlier.assumed or earlier.unsure or (overruled and not stance.unsure):
        stances.pop()
    stances.append(replace(stance, about=earlier.about))


def _settled(stances: list[Stance]) -> tuple[Stance, ...]:
    """An attitude that opens a trait takes the next subject: "Never again; horror". A bare
    subject may be denied by words that were not understood: "Horror? Pull the other one"."""
    if len(stances) > 1 and not has_subject(stances[0].about):
        first, second, *others = stances
        stances = [replace(first, about=second.about) if second.assumed else second, *others]
    if len(stances) > 1 and all(stance.assumed or stance.unsure for stance in stances):
        stances = [replace(stance, assumed=False, unsure=True) for stance in stances]
    return tuple(stance for stance in stances if has_subject(stance.about))
