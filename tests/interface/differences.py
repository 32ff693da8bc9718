"""The differences between two recordings, for a person to read."""

import json
import math
from difflib import SequenceMatcher

_ABSENT = object()
_CONTEXT = 40  # characters shown on each side of a change in a long text
_LONGEST = 300  # characters shown of a value


def differences(before, after, path=""):
    """Yield (path, old value, new value) for each place where two JSON values differ.

    The order of keys is ignored, and so are differences in a float's last digits.
    """
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            old, new = before.get(key, _ABSENT), after.get(key, _ABSENT)
            yield from differences(old, new, f"{path}.{key}")
    elif isinstance(before, list) and isinstance(after, list):
        for index, old, new in _aligned(before, after):
            yield from differences(old, new, f"{path}[{index}]")
    elif not _same(before, after):
        yield path, *_shown(before, after)


def describe(part, before, after, most):
    """Lines on how one part's entries differ, with at most `most` changes for each entry.

    A change that recurs is given once, with a count.
    """
    places = {}
    for entry in before | after:
        for path, old, new in differences(before.get(entry, _ABSENT), after.get(entry, _ABSENT)):
            key = path.rpartition(".")[2].partition("[")[0]
            places.setdefault((key, old, new), []).append((entry, path))

    by_entry = {}
    for (_, old, new), found in places.items():
        entry, path = found[0]
        heading = path or "the whole entry"
        if len(found) > 1:
            entries = {name for name, _ in found}
            heading += f"  ({len(found)} places; entries: {len(entries)})"
        by_entry.setdefault(entry, []).append(f"  {heading}\n    - {old}\n    + {new}")

    lines = []
    for entry, changes in by_entry.items():
        lines += [f"{part} / {entry}", *changes[:most]]
        if len(changes) > most:
            lines.append(f"  and {len(changes) - most} more changes")
    return lines


def _same(before, after):
    if isinstance(before, float) and isinstance(after, float):
        if math.isnan(before):
            return math.isnan(after)
        return math.isclose(before, after, rel_tol=1e-9, abs_tol=1e-12)
    return type(before) is type(after) and before == after


def _aligned(before, after):
    """Pair two lists' items, so that one added item does not make all later ones differ."""
    old_texts = [json.dumps(item, sort_keys=True) for item in before]
    new_texts = [json.dumps(item, sort_keys=True) for item in after]
    if len(before) == len(after):
        blocks = [("replace", 0, len(before), 0, len(after))]
    else:
        blocks = SequenceMatcher(None, old_texts, new_texts, autojunk=False).get_opcodes()
    for _, old_start, old_end, new_start, new_end in blocks:
        old, new = before[old_start:old_end], after[new_start:new_end]
        for offset in range(max(len(old), len(new))):
            yield old_start + offset, _item(old, offset), _item(new, offset)


def _item(items, index):
    return items[index] if index < len(items) else _ABSENT


def _shown(before, after):
    """Both values as text. Long texts are shown from just before their first difference."""
    if isinstance(before, str) and isinstance(after, str) and len(before) > _LONGEST:
        shared = 0
        while shared < min(len(before), len(after)) and before[shared] == after[shared]:
            shared += 1
        if shared > _CONTEXT:
            before, after = "…" + before[shared - _CONTEXT :], "…" + after[shared - _CONTEXT :]
    return _clipped(before), _clipped(after)


def _clipped(value):
    if value is _ABSENT:
        return "(absent)"
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"
