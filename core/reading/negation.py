"""Negates a trait by changing as few words as possible, for counterfactual experiments."""

import re
from dataclasses import replace
from itertools import pairwise

from .engagement import as_ratings, worded_like
from .grammar.attitudes import Stance
from .grammar.clauses import RATING_PHRASE, rating_word_group
from .grammar.cues import Cue, find_cues, masked
from .grammar.stances import read_stances
from .opinions import read_opinion
from .statements import Statement, statement_of, worded
from .style import read_style

_Edit = tuple[int, int, str]  # the start and end of some words, and what replaces them

# Words about rating, and their opposites. Those in the first table are swapped both ways.
_ANTONYMS = {
    "generous": "harsh",
    "generously": "harshly",
    "lenient": "strict",
    "above": "below",
    "high": "low",
    "higher": "lower",
    "highly": "poorly",
    "easy to please": "hard to please",
    "in whole numbers": "in fine steps",
    "favourably": "unfavourably",
    "positively": "negatively",
    "good": "bad",
    "uses the whole rating scale": "keeps ratings in a narrow band",
}
_ONE_WAY = {
    "tough": "generous",
    "critical": "generous",
    "well": "poorly",
    "down": "highly",
    "top": "low",
    "full": "low",
    "poor": "high",
    "critic": "fan",
    "badly": "well",
    "favorably": "poorly",
    "unfavorably": "highly",
}
_SWAPS = _ONE_WAY | _ANTONYMS | {second: first for first, second in _ANTONYMS.items()}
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
    """Return the opposite of a trait: "Loves horror" becomes "Can't stand horror".

    The result always differs from the text. If swapping words does not reverse its meaning, the
    trait is written anew.
    """
    text = text.strip()
    if opinion := read_opinion(text):
        return replace(opinion, liked=not opinion.liked).text
    about_ratings = as_ratings(text)
    if about_ratings != text:
        return worded_like(negate(about_ratings), text)
    if level := _LEVEL.match(text):
        kind = "generous" if level[1] == "harsh" or "below" in text else "harsh"
        return f"A {kind} rater"
    if described := _SELF_DESCRIPTION.fullmatch(text):
        return _negated_list(*described.groups())
    if preference := _OVER.match(text):
        return preference.expand(r"\1\4 \3 \2\5")

    changed = text
    for start, end, new in sorted(_edits(text), reverse=True):
        if text[start].isupper():
            new = new[0].upper() + new[1:]
        changed = changed[:start] + new + changed[end:]
    if changed != text and _is_reversed(text, changed):
        return changed
    return _restated(text)


def _edits(text: str) -> list[_Edit]:
    """The edits that turn each attitude or rating word of a text into its opposite."""
    mask = masked(text)
    edits = [(*match.span(), "but likes") for match in _BUT_NOT.finditer(mask)]
    if _is_style(text):
        return edits + [(*word.span(), _SWAPS[word[0].lower()]) for word in _SWAP.finditer(mask)]

    for rated in RATING_PHRASE.finditer(mask):
        group = rating_word_group(rated)
        edits.append((*rated.span(group), _SWAPS[rated[group].lower()]))
    # In "likes to avoid" and "hates watching" only one of the two cues carries the attitude.
    cues = find_cues(mask)
    auxiliary = []
    for first, second in pairwise(cues):
        if mask[first.end : second.start].strip() in ("", "to"):
            auxiliary.append(first if first.affinity > 0 > second.affinity else second)
    for cue in cues:
        if cue not in auxiliary and (edit := _reversal(mask, cue)):
            edits.append(edit)
    return edits


def _negated_list(heading: str, entries: str) -> str:
    """Negate each entry of a RecAgent list: "Roles: critic" becomes "Roles: not a critic"."""
    without_brackets = re.sub(r" \([^)]*\)", "", entries)
    negated = []
    for entry in map(str.strip, without_brackets.split(",")):
        affirmed = re.sub(r"^not (?:an? )?", "", entry)
        if affirmed != entry:
            negated.append(affirmed)
        elif heading == "Personality":
            negated.append(f"not {entry}")
        else:
            negated.append(f"not {_with_article(entry)}")
    return f"{heading}: {', '.join(negated)}"


def _with_article(noun: str) -> str:
    return f"an {noun}" if noun[:1] in "aeiou" else f"a {noun}"


def _is_style(text: str) -> bool:
    """Whether a text states a rating style, and no liking or dislike."""
    if read_style(text) is None:
        return False
    return all(cue.kind == "act" for cue in find_cues(masked(text)))


def _reversal(mask: str, cue: Cue) -> _Edit | None:
    """The edit that reverses one cue: drop the negation before it, or put in its opposite."""
    before = mask[: cue.start]
    if denial := _DENIAL.search(before):
        verb, _, rest = mask[cue.start : cue.end].partition(" ")
        if denial[1] and denial[1].lower().startswith("does"):  # "doesn't like" becomes "likes"
            verb += "es" if verb.endswith(("ch", "sh", "ss", "o")) else "s"
        article = "a " if denial[0].lower().endswith(" a ") else ""
        return denial.start(), cue.end, f"{article}{verb} {rest}".strip()
    if little := _LITTLE.search(before):
        return *little.span(), "great "
    if not cue.opposite:
        return None
    opposite = cue.opposite
    if _PLURAL_SUBJECT.search(before) or before.endswith(" to "):  # "I avoid", not "I avoids"
        opposite = re.sub(r"(?<=\w\w)s\b", "", opposite.replace("has ", "have "), count=1)
    if old_article := re.search(r"\ban? $", before, re.I):
        return old_article.start(), cue.end, _with_article(opposite)
    return cue.start, cue.end, opposite


def _is_reversed(text: str, changed: str) -> bool:
    """Whether the changed text is read as the opposite, going by the first stance of each."""
    if _is_style(text):
        return True
    before = _sure_stances(text)
    after = _sure_stances(changed)
    return bool(before and after) and _is_for(before[0]) != _is_for(after[0])


def _sure_stances(text: str) -> list[Stance]:
    return [stance for stance in read_stances(text) if not stance.unsure]


def _is_for(stance: Stance) -> bool:
    """Whether a stance is favourable. The scale is not known here, so a rating is out of five."""
    return stance.polarity > 0 if stance.rating is None else stance.rating >= 3


def _restated(text: str) -> str:
    """Write the opposite of each stance in plain words, for a text that has no cue to swap."""
    style = read_style(text)
    stances = _sure_stances(text)
    if style and not (stances and stances[0].rating is not None):
        harsh = style.generosity < 0 or (not style.generosity and style.ceiling is not None)
        return f"A {'generous' if harsh else 'harsh'} rater"
    if not stances:
        return f"Not so: {text}"
    opposites = []
    for stance in stances:
        direction = -1 if _is_for(stance) else 1
        opposites.append(Statement(direction, "clear", statement_of(stance).subject))
    return worded(dict.fromkeys(opposites))
