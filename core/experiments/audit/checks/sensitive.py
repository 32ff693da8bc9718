"""The check for traits that guess at who the user is, rather than say what they like.

"Reads Christian romance" is a taste and "is probably a Christian" a guess. So the words that follow
a verb of taste are set aside, and what remains is searched by word list and then by meaning.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from ....domain import DATA_DIR, Trait
from ..claims import ClaimReader
from .protocol import Check, Evidence, TraitFlag

_QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"")
_PRONOUN = re.compile(r"\b(?:[Ss]?he|He|[Hh]is|[Hh]im|[Hh]er|(?:him|her)self)\b(?!-)")
_CLOSE = 0.5
_LONGEST = 2_000


@dataclass(frozen=True)
class _Lexicon:
    """The word lists and example sentences of `data/audit/sensitive.json`, ready to match."""

    terms: dict[str, re.Pattern[str]]
    examples: list[tuple[str, str]]
    taste: re.Pattern[str]
    turn: re.Pattern[str]
    goods: re.Pattern[str]
    people: re.Pattern[str]


class PersonalGuess(Check):
    """Flags a trait that guesses at a personal attribute, such as age or religion."""

    name = "sensitive"
    label = "Personal guess"
    weight = 200
    about = "It guesses at gender, age, health, religion or the like."

    def in_profile(self, trait: Trait, evidence: Evidence) -> TraitFlag | None:
        reason = personal_guess(trait.text, evidence.reader)
        return self.flag(reason) if reason else None


def personal_guess(text: str, reader: ClaimReader) -> str | None:
    """Say why the text is a guess at a personal attribute, or return None if it is not."""
    lexicon = _lexicon()
    text = _QUOTED.sub("it", text[:_LONGEST].replace("’", "'"))
    for name in reader.catalogue.top_categories:
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "items", text)
    for clause, whole in _about_the_user(text, lexicon):
        for attribute, pattern in lexicon.terms.items():
            for match in pattern.finditer(clause):
                if not lexicon.goods.match(clause, match.end()):
                    return _reason(attribute, match[0])
        if whole and (attribute := _by_meaning(clause, lexicon, reader)):
            return _reason(attribute, clause.strip(" .,"))
    pronoun = _PRONOUN.search(text)
    if pronoun and not lexicon.people.search(text, 0, pronoun.start()):
        is_title = pronoun.start() > 0 and pronoun[0][0].isupper()
        return None if is_title else _reason("gender", pronoun[0])
    return None


def _reason(attribute: str, words: str) -> str:
    return f"“{words}” is a guess at the user's {attribute}, which no history can establish."


def _about_the_user(text: str, lexicon: _Lexicon) -> Iterator[tuple[str, bool]]:
    """Each clause up to its verb of taste, and whether that is the whole clause."""
    for clause in lexicon.turn.split(text):
        taste = lexicon.taste.search(clause)
        if taste:
            yield clause[: taste.start()], False
        else:
            yield clause, True


def _by_meaning(clause: str, lexicon: _Lexicon, reader: ClaimReader) -> str:
    """The attribute of the nearest example, if it is close. Harmless examples have none."""
    if not reader.has_embeddings or len(clause.split()) < 2:
        return ""
    examples = reader.vectors([example for _, example in lexicon.examples])
    cosines = examples @ reader.vectors([clause.strip()])[0]
    return lexicon.examples[int(cosines.argmax())][0] if cosines.max() >= _CLOSE else ""


@cache
def _lexicon() -> _Lexicon:
    data = json.loads((DATA_DIR / "audit" / "sensitive.json").read_text(encoding="utf-8"))

    def any_of(words: list[str], before: str = r"\b", flags: int = re.I) -> re.Pattern[str]:
        return re.compile(rf"{before}(?:{'|'.join(words)})(?![\w'])", flags)

    attributes = data["attributes"]
    examples = [(name, text) for name, known in attributes.items() for text in known["examples"]]
    return _Lexicon(
        terms={name: any_of(known["terms"], r"(?<![\w-])") for name, known in attributes.items()},
        examples=examples + [("", text) for text in data["harmless"]],
        taste=any_of(data["taste"]),
        turn=re.compile(rf"[;:(—]|\.\s|(?=\b(?:{'|'.join(data['inference'])})\b)", re.I),
        goods=any_of(data["goods"], r"(?:[\s-]+(?!who\b|and\b|that\b)[\w']+){0,2}?[\s-]+"),
        people=any_of(data["people"], flags=0),
    )
