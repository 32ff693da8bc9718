"""Tidies titles, reviews, ids and lists of categories."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from . import limits
from .json_lines import literal

# Told the reason, which rows, and a pattern that finds the fault in them.
Repaired = Callable[[str, pa.Array, str], None]

_ENTITY = r"&(?:[a-zA-Z]{2,8}\d?\d?|#\d{2,6}|#[xX][0-9a-fA-F]{2,5});"
_TAG = (
    r"(?i)</?(?:br|p|div|span|b|i|u|em|strong|a|ul|ol|li|h\d|font|img|t[rdh]|table)(?:[ /][^<>]*)?>"
)
_CONTROL = r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f]"
_UNTIDY = r"[^ -~]|  |&[a-zA-Z#]|<[a-zA-Z/]"
_NO_TEXT = pa.array(["N/A", "n/a", "NULL", "null", "NaN", "nan", "\\N", "#N/A"])
_NO_CATEGORY = {"", "(no genres listed)", "unknown", "n/a", "na", "nan", "null", "none", "\\n", "-"}
_STRONG_MARKS = r"[|;>›]"


def tidy_ids(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_trim_whitespace(texts)
    return _where(texts, pc.invert(pc.string_is_ascii(texts)), _composed)


def tidy_text(texts: pa.Array, role: str, repaired: Repaired) -> pa.Array:
    """One line of composed Unicode. Changes to more than spacing go to `repaired`."""
    texts = pc.utf8_trim_whitespace(texts)
    if role == "description":
        texts = _where(texts, pc.match_substring_regex(texts, r"(?s)^\[.*\]$"), _each(_paragraphs))
    untidy = pc.match_substring_regex(texts, _UNTIDY)

    def tidied(some: pa.Array) -> pa.Array:
        def mend(some: pa.Array, pattern: str, fix: Callable, fault: str) -> pa.Array:
            found = pc.match_substring_regex(some, pattern)
            if found.true_count:
                repaired(
                    f"{fault} in the {role}", pc.replace_with_mask(untidy, untidy, found), pattern
                )
            return _where(some, found, fix)

        some = mend(some, _CONTROL, _replacing(_CONTROL, ""), "control characters")
        # A tag in a title may be meant; in running text it is left over from a web page.
        if role in ("review", "description"):
            some = mend(some, _TAG, _replacing(_TAG, " "), "HTML tags")
        some = mend(some, _ENTITY, _each(_unescaped), "HTML codes such as &amp;")
        some = _where(some, pc.invert(pc.string_is_ascii(some)), _composed)
        return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(some)), " ")

    texts = _where(texts, untidy, tidied)
    longest = limits.TEXT_LENGTHS[role]
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > longest:
        long = pc.greater(pc.utf8_length(texts), longest)
        repaired(f"a {role} over {longest:,} characters, cut short", long, "")
        texts = _where(texts, long, lambda some: pc.utf8_slice_codeunits(some, 0, longest))
    if role == "review":
        return texts
    return _where(texts, pc.is_in(texts, _NO_TEXT), _each(lambda _: ""))


def category_marks(head: pa.Array, *, spaced: bool) -> str:
    """The pattern that parts a column's categories. Commas do only if nothing else does."""
    values = [_unescaped(text) for text in head.unique().to_pylist()]
    if any(re.search(_STRONG_MARKS, text) for text in values):
        return _STRONG_MARKS
    return " " if spaced and not any("," in text for text in values) else ","


def read_categories(texts: pa.Array, marks: str) -> pa.Array:
    coded = texts.dictionary_encode()
    lists = [_categories(text, marks) for text in coded.dictionary.to_pylist()]
    return pa.array(lists, pa.list_(pa.string())).take(coded.indices)


@lru_cache(maxsize=50_000)
def _categories(text: str, marks: str) -> tuple[str, ...] | None:
    text = text.strip()
    listed = literal(text) if text.startswith(("[", "'", '"', "(")) else None
    if isinstance(listed, list | tuple | str):
        names: Iterable[str] = _leaves([listed])
    else:
        names = re.split(marks, _unescaped(text).strip("[]"))
    names = (" ".join(re.sub(_CONTROL, "", _unescaped(name)).split()) for name in names)
    kept = (unicodedata.normalize("NFC", n)[:200] for n in names if n.lower() not in _NO_CATEGORY)
    return tuple(dict.fromkeys(kept))[: limits.CATEGORIES] or None


def _leaves(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, list | tuple):
            yield from _leaves(value)
        elif isinstance(value, dict):
            yield from _leaves([value.get("name")])
        elif value is not None:
            yield str(value).encode(errors="replace").decode()


def _paragraphs(text: str) -> str:
    listed = literal(text)
    return " ".join(_leaves(listed)).strip() if isinstance(listed, list) else text


def _unescaped(text: str) -> str:
    for _ in range(2):  # `&amp;amp;` is common
        if "&" in text:
            text = re.sub(_ENTITY, lambda code: html.unescape(code[0]), text)
    return text


def _composed(texts: pa.Array) -> pa.Array:
    return _each(lambda text: unicodedata.normalize("NFC", text).strip("\ufeff\u200b"))(texts)


def _replacing(pattern: str, replacement: str) -> Callable[[pa.Array], pa.Array]:
    return lambda texts: pc.replace_substring_regex(texts, pattern, replacement)


def _each(change: Callable[[str], str]) -> Callable[[pa.Array], pa.Array]:
    return lambda texts: pa.array([change(text) for text in texts.to_pylist()], pa.string())


def _where(texts: pa.Array, mask: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Change only the marked texts; most need nothing."""
    if not mask.true_count:
        return texts
    return pc.replace_with_mask(texts, mask, change(texts.filter(mask)))
