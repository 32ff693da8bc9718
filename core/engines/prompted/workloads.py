"""How many tokens each kind of call takes, for estimates."""

from ...domain import CONTENT_FIELDS, Catalogue, EngineSpec, Workload, choose
from ...llm import count_tokens
from .quoting import item_lines, short_ids

# Tokens in apart from items, candidates shown, whether the window is shown, and tokens out.
_SIZES = {
    "extract": (650, 0, True, 420),
    "consolidate": (1900, 10, True, 600),
    "form": (600, 0, True, 220),
    "plan": (600, 10, False, 220),
    "perturb": (280, 0, False, 25),
    "probe": (1350, 10, False, 330),
    "decide": (900, 10, False, 160),
    "browse": (1400, 5, False, 120),
}
_ITEM_TOKENS = 35  # a title, a year and a few categories
_FEEDBACK_TOKENS = 18
_ITEMS_MEASURED = 100


def workload(
    spec: EngineSpec,
    purpose: str,
    calls: int,
    most: int | None = None,
    *,
    catalogue: Catalogue | None = None,
    window: int = 15,
    candidates: int | None = None,
) -> Workload:
    """Forecast the tokens of between `calls` and `most` calls for one purpose.

    With a `catalogue`, the size of an item is measured on its items instead of assumed.
    """
    fixed, usual, windowed, output = _SIZES[choose("purpose", purpose, _SIZES)]
    item = _item_tokens(catalogue) if catalogue else _ITEM_TOKENS
    tokens = fixed + (candidates or usual) * item
    if windowed:
        tokens += window * (item + _FEEDBACK_TOKENS)
    output = min(output, spec.max_tokens or output)
    return Workload(spec, purpose, calls, max(calls, most or 0), tokens, output)


def _item_tokens(catalogue: Catalogue) -> int:
    sample = catalogue.sample
    positions = range(0, len(sample), max(1, len(sample) // _ITEMS_MEASURED))
    items = short_ids("c", (sample[n].showing(CONTENT_FIELDS) for n in positions))
    return count_tokens(item_lines(items)) // len(items) if items else _ITEM_TOKENS
