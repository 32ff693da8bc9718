"""The smallest rewording that turns a trait into its opposite."""

import re
from itertools import pairwise

from .attitudes import Stance
from .clauses import RATING_PHRASE
from .cues import Cue, find_cues, masked
from .engagement import as_ratings, worded_like
from .stances import read_stances
from .statements import Statement, statement_of, worded
from .style import read_style, sounds_like_style

_PAIRS = (
    *(("generous", "harsh"), ("generously", "harshly"), ("lenient", "strict")),
    *(("above", "below"), ("high", "low"), ("higher", "lower"), ("highly", "poorly")),
    *(("easy to please", "hard to please"), ("in whole numbers", "in fine steps")),
    *(("favourably", "unfavourably"), ("positively", "negatively"), ("good", "bad")),
    ("uses the whole rating scale", "keeps ratings in a narrow band"),
)
_SWAPS = {"tough": "generous", "critical": "generous", "well": "poorly", "down": "highly"}
_SWAPS |= {"top": "low", "full": "low", "poor": "high", "critic": "fan", "badly": "well"}
_SWAPS |= {"favorably": "poorly", "unfavorably": "highly"}
_SWAPS |= dict(_PAIRS) | {b: a for a, b in _PAIRS}
_SWAP = re.compile(r"\b(" + "|".join(sorted(_SWAPS, key=len, reverse=True)) + r")\b", re.I)
_LEVEL = re.compile(r"^An? (generous|harsh|even) rater: .*(?:crowd|out of [\d.]+)$")
_DENIAL = re.compile(
    r"\b(?:(do(?:es)?(?: not|n't))|not|never|rarely|seldom|hardly ever|no longer)\s+"
    r"(?:(?:really|much|very|usually|an?)\s+)*$",
    re.I,
)
_SELF_DESCRIPTION = re.compile(r"(Personality|Roles?): *(\S.*)", re.S)
_BUT_NOT = re.compile(r"\bbut not\b")
_OVER = re.compile(r"^(.*\bprefers? )([^,;.]+?) (over|to) ([^,;.]+)(\.?)$", re.I)
_LITTLE = re.compile(r"\b(?:little|no|zero) $")
_PLURAL_SUBJECT = re.compile(r"\b(?:I|we|they|you)\s+(?:\w+ly\s+)?$", re.I)


def negate(text: str) -> str:
    """ "Loves horror" becomes "Can't stand horror". Any text gives a different one."""
    text = text.strip()
    if (plain := as_ratings(text)) != text:
        return worded_like(negate(plain), text)
    mask = masked(text)
    if level := _LEVEL.match(text):
        kind = "generous" if level[1] == "harsh" or "below" in text else "harsh"
        return f"A {kind} rater"
    if described := _SELF_DESCRIPTION.fullmatch(text):
        return _denied(*described.groups())
    if over := _OVER.match(text):
        return over.expand(r"\1\4 \3 \2\5")
    edits = [(*m.span(), "but likes") for m in _BUT_NOT.finditer(mask)]
    cues = find_cues(mask)
    if _is_style(text):
        edits += [(*m.span(), _SWAPS[m[0].lower()]) for m in _SWAP.finditer(mask)]
    else:
        for rated in RATING_PHRASE.finditer(mask):
            group = "a" if rated["a"] else "b"
            edits.append((*rated.span(group), _SWAPS[rated[group].lower()]))
        # In "likes to avoid" and "hates watching" only one of the two carries the attitude.
        auxiliary = [
            a if a.affinity > 0 > b.affinity else b
            for a, b in pairwise(cues)
            if mask[a.end : b.start].strip() in ("", "to")
        ]
        edits += [edit for cue in cues if cue not in auxiliary and (edit := _reversal(mask, cue))]
    changed = text
    for start, end, new in sorted(edits, reverse=True):
        new = new[0].upper() + new[1:] if text[start].isupper() else new
        changed = changed[:start] + new + changed[end:]
    if changed != text and _is_reversed(text, changed):
        return changed
    return _restated(text)


def _denied(heading: str, entries: str) -> str:
    """A form's list of what somebody is: "Roles: critic" becomes "Roles: not a critic"."""
    turned = []
    for entry in map(str.strip, re.sub(r" \([^)]*\)", "", entries).split(",")):
        plain = re.sub(r"^not (?:an? )?", "", entry)
        article = "" if heading == "Personality" else "an " if entry[:1] in "aeiou" else "a "
        turned.append(plain if plain != entry else f"not {article}{entry}")
    return f"{heading}: {', '.join(turned)}"


def _is_style(text: str) -> bool:
    return sounds_like_style(text) and all(cue.kind == "act" for cue in find_cues(masked(text)))


def _reversal(mask: str, cue: Cue) -> tuple[int, int, str] | None:
    phrase = mask[cue.start : cue.end]
    plural = bool(_PLURAL_SUBJECT.search(mask[: cue.start]))
    if denial := _DENIAL.search(mask[: cue.start]):
        first, _, rest = phrase.partition(" ")
        if denial[1] and denial[1].lower().startswith("does"):
            first += "es" if first.endswith(("ch", "sh", "ss", "o")) else "s"
        a = "a " if denial[0].lower().endswith(" a ") else ""
        return denial.start(), cue.end, f"{a}{first} {rest}".strip()
    if little := _LITTLE.search(mask[: cue.start]):
        return *little.span(), "great "
    if not cue.opposite:
        return None
    opposite = cue.opposite
    if plural or mask[: cue.start].endswith(" to "):
        opposite = re.sub(r"(?<=\w\w)s\b", "", opposite.replace("has ", "have "), count=1)
    if article := re.search(r"\ban? $", mask[: cue.start], re.I):
        return article.start(), cue.end, f"{'an' if opposite[0] in 'aeiou' else 'a'} {opposite}"
    return cue.start, cue.end, opposite


def _is_reversed(text: str, changed: str) -> bool:
    if _is_style(text):
        return True
    before, after = ([_is_for(s) for s in _sure_stances(t)] for t in (text, changed))
    return bool(before and after) and before[0] != after[0]


def _sure_stances(text: str) -> list[Stance]:
    return [stance for stance in read_stances(text) if not stance.unsure]


def _is_for(stance: Stance) -> bool:
    """With no scale at hand, a named rating is taken to be out of five."""
    return stance.polarity > 0 if stance.rating is None else stance.rating >= 3


def _restated(text: str) -> str:
    """For wording with no cue to swap: say the opposite of each stance in plain words."""
    style = read_style(text)
    stances = _sure_stances(text)
    if style and not (stances and stances[0].rating is not None):
        harsh = style.generosity < 0 or (not style.generosity and style.ceiling is not None)
        return f"A {'generous' if harsh else 'harsh'} rater"
    if not stances:
        return f"Not so: {text}"
    turned = (Statement(-1 if _is_for(s) else 1, "clear", statement_of(s).subject) for s in stances)
    return worded(dict.fromkeys(turned))
