"""Tidies titles, reviews, ids and lists of categories."""

import html
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .formats import limits
from .formats.literals import literal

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
_CATEGORY_LENGTH = 200
_SCANNED = 1 << 18  # bytes at a time, to stay in the cache
_STRONG_MARKS = r"[|;>›]"
_MEMBER = re.compile(r'"((?:\\.|[^"\\])*)"|([^,{}"]+)')


def tidy_ids(texts: pa.Array) -> pa.Array:
    """Trim ids, and give each accented letter one spelling in Unicode.

    An apostrophe that only keeps a spreadsheet from running an id as a formula is no part of it.
    """
    texts = pc.utf8_trim_whitespace(texts)
    if pc.starts_with(texts, "'").true_count:
        texts = pc.replace_substring_regex(texts, r"^'([-=+@])", r"\1")
    return _where(texts, pc.invert(pc.string_is_ascii(texts)), _composed)


def tidy_text(texts: pa.Array, role: str, repaired: Repaired) -> pa.Array:
    """One line of composed Unicode. Changes to more than spacing go to `repaired`.

    Reviews are most of a log's bytes and few are ever read, so their faults are only counted
    here: `mended` is applied to them as a history is opened.
    """
    texts = pc.utf8_trim_whitespace(texts)
    if role == "description":
        texts = _where(texts, pc.match_substring_regex(texts, r"(?s)^\[.*\]$"), _each(_paragraphs))
    suspect = _holding(texts, b"<&\x7f")
    if suspect.true_count:
        some = texts.filter(suspect)
        for fault, pattern, _ in _faults(role):
            found = pc.replace_with_mask(suspect, suspect, pc.match_substring_regex(some, pattern))
            repaired(f"{fault} in the {role}", found, pattern)
    if role != "review":
        texts = mended(texts, role)
        texts = _where(texts, pc.is_in(texts, _NO_TEXT), _each(lambda _: ""))
    longest = limits.TEXT_LENGTHS[role]
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > longest:
        long = pc.greater(pc.utf8_length(texts), longest)
        repaired(f"a {role} over {longest:,} characters, cut short", long, "")
        texts = _where(texts, long, lambda some: pc.utf8_slice_codeunits(some, 0, longest))
    return texts


def mended(texts: pa.Array, role: str) -> pa.Array:
    """Repair the usual faults in texts, such as stray markup and spacing."""

    def mend(some: pa.Array) -> pa.Array:
        for _, pattern, fix in _faults(role):
            some = _where(some, pc.match_substring_regex(some, pattern), fix)
        some = _where(some, pc.invert(pc.string_is_ascii(some)), _composed)
        return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(some)), " ")

    return _where(texts, pc.match_substring_regex(texts, _UNTIDY), mend)


def _faults(role: str) -> Iterator[tuple[str, str, Callable[[pa.Array], pa.Array]]]:
    yield "control characters", _CONTROL, _replacing(_CONTROL, "")
    # A tag in a title may be meant; in running text it is left over from a web page.
    if role in ("review", "description"):
        yield "HTML tags", _TAG, _replacing(_TAG, " ")
    yield "HTML codes such as &amp;", _ENTITY, _each(_unescaped)


def _holding(texts: pa.Array, marks: bytes) -> pa.Array:
    """Which texts hold one of the bytes or a control byte: several times quicker than a pattern."""
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1].astype(np.int64)
    holding = np.zeros(len(texts), bool)
    for start in range(edges[0], edges[-1], _SCANNED) if len(texts) else ():
        part = np.frombuffer(data, np.uint8)[start : min(start + _SCANNED, edges[-1])]
        found = part < 0x20
        for mark in marks:
            found |= part == mark
        holding[np.searchsorted(edges, start + np.flatnonzero(found), "right") - 1] = True
    return pa.array(holding)


def category_marks(head: pa.Array, *, spaced: bool) -> str:
    """The pattern that parts a column's categories. Commas do only if nothing else does."""
    values = [_unescaped(text) for text in head.unique().to_pylist()]
    if any(re.search(_STRONG_MARKS, text) for text in values):
        return _STRONG_MARKS
    paths = [re.fullmatch(r"[a-z_]+(\.[a-z_]+)+", text) for text in values if text]
    if sum(map(bool, paths)) > len(paths) / 2:  # electronics.audio.headphone
        return r"\."
    return " " if spaced and not any("," in text for text in values) else ","


def read_categories(texts: pa.Array, marks: str, repaired: Repaired | None = None) -> pa.Array:
    """Split each cell into its categories, at the pattern `marks`."""
    coded = texts.dictionary_encode()
    whole = [_categories(text, marks) for text in coded.dictionary.to_pylist()]
    lists = [_cut(names) for names in whole]
    cut = pa.array([a != (b or ()) for a, b in zip(whole, lists, strict=True)], pa.bool_())
    reason = (
        f"over {limits.CATEGORIES} categories, or one over {_CATEGORY_LENGTH} characters, cut short"
    )
    if repaired:
        repaired(reason, cut.take(coded.indices), "")
    return pa.array(lists, pa.list_(pa.string())).take(coded.indices)


def _cut(names: tuple[str, ...]) -> tuple[str, ...] | None:
    if len(names) > limits.CATEGORIES or max(map(len, names), default=0) > _CATEGORY_LENGTH:
        names = tuple(dict.fromkeys(n[:_CATEGORY_LENGTH] for n in names))[: limits.CATEGORIES]
    return names or None


@lru_cache(maxsize=50_000)
def _categories(text: str, marks: str) -> tuple[str, ...]:
    text = re.sub(r"^(?:frozen)?set\((.*)\)$", r"\1", text.strip())
    text = re.sub(r"^(?:c|list)\((.*)\)$|^character\(0\)$", r"{\1}", text)  # R's vectors
    braced = text.startswith("{") and text.endswith("}")
    if braced:  # a Python set, in the order written, or an array of Postgres
        named = literal(text)
        if isinstance(named, dict):  # names by id, or counts by name
            by_id = all(isinstance(name, str) for name in named.values())
            text = json.dumps(
                [named] if "name" in named else [*(named.values() if by_id else named)], default=str
            )
        else:
            text = f"[{text[1:-1]}]"
    listed = literal(text) if text.startswith(("[", "'", '"', "(")) else None
    if isinstance(listed, list | tuple | str):
        names: Iterable[str] = _leaves([listed])
    elif braced:
        names = _members(_unescaped(text[1:-1]), marks)
    else:
        names = re.split(marks, _unescaped(text).strip("[]"))
    names = (" ".join(re.sub(_CONTROL, "", _unescaped(name)).split()) for name in names)
    kept = (unicodedata.normalize("NFC", n) for n in names if n.lower() not in _NO_CATEGORY)
    return tuple(dict.fromkeys(kept))


def _members(text: str, marks: str) -> Iterator[str]:
    """`Drama,"Film Noir"`: only some names are in quotes, and these are never parted."""
    for quoted, bare in _MEMBER.findall(text):
        yield from re.split(marks, bare) if bare else [re.sub(r"\\(.)", r"\1", quoted)]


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
