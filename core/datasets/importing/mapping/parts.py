"""Finds how a log is to be split: as the user said, or as its own files or a column do."""

import re
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa

from ....domain import Advice, Fixable, Remedy
from ...formats.table import key
from ...split import Split
from ...tables import sample
from ...tables.asking import columns_text
from .table_plan import Plan, SplitPart, TableMapping

_WORDS = {
    **dict.fromkeys(("train", "training", "trainset", "base"), SplitPart.TRAIN),
    **dict.fromkeys(("valid", "validation", "val", "dev"), SplitPart.VALIDATION),
    **dict.fromkeys(("test", "testing", "testset", "heldout", "holdout"), SplitPart.TEST),
}
_FLAGS = dict.fromkeys(("1", "10", "true", "yes"), True)
_FLAGS |= dict.fromkeys(("0", "00", "false", "no"), False)
# Flags that can only mean a split. A shop's `test` marks orders that were no real ones.
_TELLING_FLAGS = ("istrain", "holdout", "isholdout", "heldout", "isheldout")
_LIKE_A_DATE = re.compile(r"\d{1,4}[-/.]\d")
_RESPLIT = Remedy("split", "user", "To hold out each user's latest 20% instead")


def assign_split(plan: Plan, told: str) -> None:
    """Give the plan its split. `told` is `user`, `none`, a date, a column, or empty to look."""
    if told in ("user", "none"):
        plan.split = Split("user" if told == "user" else "none")
    elif _LIKE_A_DATE.match(told) and not plan.events[0].table.column(told):
        plan.split = _by_date(told, plan)
    elif told:
        _use_column(plan, told)
    elif _use_files(plan) or _use_column(plan, _part_column(plan.events[0])):
        plan.remarks.append(Advice.of(f"The log's own split is kept: {plan.split.text}.", _RESPLIT))


def parts_in(values: pa.Array, column: str) -> np.ndarray:
    """Read the part that each cell of a column names, as a word or as a flag."""
    encoded = values.dictionary_encode()
    flagged = SplitPart.TRAIN if "train" in key(column) else SplitPart.TEST
    unflagged = SplitPart.TEST if flagged == SplitPart.TRAIN else SplitPart.TRAIN
    parts = []
    for cell in encoded.dictionary.to_pylist():
        word = key(cell)
        if word in _WORDS:
            parts.append(_WORDS[word])
        elif word in _FLAGS:
            parts.append(flagged if _FLAGS[word] else unflagged)
        else:
            raise Fixable(
                f"The column '{column}' must say train or test, or flag the held-out rows with 1 "
                f"and the others with 0, but it holds '{cell[:40]}'.",
                _RESPLIT,
            )
    return np.array(parts, np.int8)[encoded.indices.to_numpy()]


def _by_date(told: str, plan: Plan) -> Split:
    try:
        moment = datetime.fromisoformat(told)
    except ValueError:
        raise Fixable(
            f"'{told}' can't be read as a date. Write it with the year first, as in 2024-01-31."
        ) from None
    if "time" not in plan.columns:
        raise Fixable("The log has no times, so it can't be split by a date.", _RESPLIT)
    if moment.tzinfo:
        moment = moment.astimezone(UTC).replace(tzinfo=None)
    return Split("date", moment.isoformat().removesuffix("T00:00:00"))


def _use_files(plan: Plan) -> bool:
    """Split by the files' names if each names a part, and there is a training one and another."""
    parts = [_part_of_file(mapping.table.name) for mapping in plan.events]
    if None in parts or SplitPart.TRAIN not in parts or len(set(parts)) < 2:
        return False
    for mapping, part in zip(plan.events, parts, strict=True):
        mapping.part = part
    plan.split = Split("files")
    return True


def _part_of_file(name: str) -> SplitPart | None:
    """The last word of a file's path that names a part."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = re.findall(r"[a-z]+", re.sub(r"(h[eo]ld)[\W_]out", r"\1out", spaced))
    return next((_WORDS[word] for word in reversed(words) if word in _WORDS), None)


def _part_column(mapping: TableMapping) -> str:
    """The column that has no role and names the parts, if there is one."""
    for name in mapping.free:
        words = set(map(key, sample.distinct(mapping.table, name)))
        is_flag = key(name) in _TELLING_FLAGS and words <= _FLAGS.keys()
        if words and (is_flag or (words <= _WORDS.keys() and "train" in " ".join(words))):
            return name
    return ""


def _use_column(plan: Plan, name: str) -> bool:
    if not name:
        return False
    for mapping in plan.events:
        mapping.part_column = mapping.table.column(name) or ""
        if not mapping.part_column:
            raise Fixable(
                f"The split '{name}' is not user, none, a date such as 2024-01-31, or a column of "
                f"{mapping.table.name}. {columns_text(mapping.table)}"
            )
        for role in mapping.columns.keys() - {"user", "item"}:
            if mapping.part_column in mapping.columns[role]:
                del mapping.columns[role]
    plan.split = Split("column", plan.events[0].part_column)
    return True
