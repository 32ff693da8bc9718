"""The smallest rewording that turns a trait into its opposite."""

import re

from .cues import Cue, find_cues, masked
from .stances import VERDICT, read_stances
from .style import sounds_like_style

_PAIRS = (
    *(("generous", "harsh"), ("generously", "harshly"), ("lenient", "strict")),
    *(("above", "below"), ("high", "low"), ("higher", "lower"), ("highly", "poorly")),
    *(("easy to please", "hard to please"), ("in whole numbers", "in fine steps")),
    ("uses the whole rating scale", "keeps ratings in a narrow band"),
)
_SWAPS = {"tough": "generous", "critical": "generous", "well": "poorly", "down": "highly"}
_SWAPS |= {"top": "low", "poor": "high", "critic": "fan"}
_SWAPS |= dict(_PAIRS) | {b: a for a, b in _PAIRS}
_SWAP = re.compile(r"\b(" + "|".join(sorted(_SWAPS, key=len, reverse=True)) + r")\b", re.I)
_LEVEL = re.compile(r"^An? (generous|harsh|even) rater: .*crowd$")
_DENIAL = re.compile(
    r"\b(?:(do(?:es)?(?: not|n't))|not|never|rarely|seldom|hardly ever|no longer)\s+"
    r"(?:(?:really|much|very|usually|an?)\s+)*$",
    re.I,
)
_BUT_NOT = re.compile(r"\bbut not\b")
_PLURAL_SUBJECT = re.compile(r"\b(?:I|we|they|you)\s+(?:\w+ly\s+)?$", re.I)


def negate(text: str) -> str:
    """ "Loves horror" becomes "Can't stand horror". Any text gives a different one."""
    text = text.strip()
    mask = masked(text)
    if level := _LEVEL.match(text):
        kind = "generous" if level[1] == "harsh" or "below" in text else "harsh"
        return f"A {kind} rater"
    edits = [(*m.span(), "but likes") for m in _BUT_NOT.finditer(mask)]
    cues = find_cues(mask)
    if not cues and sounds_like_style(text):
        edits += [(*m.span(), _SWAPS[m[0].lower()]) for m in _SWAP.finditer(mask)]
    else:
        for verdict in VERDICT.finditer(mask):
            group = "a" if verdict["a"] else "b"
            edits.append((*verdict.span(group), _SWAPS[verdict[group].lower()]))
        edits += [edit for cue in cues if (edit := _reversal(mask, cue))]
    changed = text
    for start, end, words in sorted(edits, reverse=True):
        words = words[0].upper() + words[1:] if text[start].isupper() else words
        changed = changed[:start] + words + changed[end:]
    if changed != text and _turned(text, changed):
        return changed
    return _restated(text)


def _reversal(mask: str, cue: Cue) -> tuple[int, int, str] | None:
    phrase = mask[cue.start : cue.end]
    plural = bool(_PLURAL_SUBJECT.search(mask[: cue.start]))
    if denial := _DENIAL.search(mask[: cue.start]):
        first, _, rest = phrase.partition(" ")
        if denial[1] and denial[1].lower().startswith("does"):
            first += "es" if first.endswith(("ch", "sh", "ss", "o")) else "s"
        article = "a " if denial[0].lower().endswith(" a ") else ""
        return denial.start(), cue.end, f"{article}{first} {rest}".strip()
    if not cue.opposite:
        return None
    opposite = cue.opposite
    if plural:
        opposite = re.sub(r"(?<=\w\w)s\b", "", opposite.replace("has ", "have "), count=1)
    if article := re.search(r"\ban? $", mask[: cue.start], re.I):
        return article.start(), cue.end, f"{'an' if opposite[0] in 'aeiou' else 'a'} {opposite}"
    return cue.start, cue.end, opposite


def _turned(text: str, changed: str) -> bool:
    if sounds_like_style(text) and not find_cues(masked(text)):
        return True
    before, after = read_stances(text), read_stances(changed)
    return bool(before and after) and before[0].lean * after[0].lean < 0


def _restated(text: str) -> str:
    """For wording with no cue to swap: say the opposite of each stance in plain words."""
    stances = read_stances(text)
    if not stances or sounds_like_style(text):
        return f"Not so: {text}"
    parts = []
    for stance in stances:
        about = re.sub(
            r"^(?:(?:an?|is|are|I|am|I'm)\s+)+|(?:\s+(?:is|are|me|an?))+$",
            "",
            stance.about,
            flags=re.I,
        )
        parts.append(
            f"{'dislikes' if stance.lean > 0 else 'likes'} {about.removeprefix('Interests: ')}"
        )
    sentence = "; ".join(dict.fromkeys(parts))
    return sentence[0].upper() + sentence[1:]
