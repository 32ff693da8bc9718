"""Extracting raw traits in independent passes (stage 1), and consolidating them (stage 2)."""

from collections import Counter
from collections.abc import Sequence

from ..domain import Consolidation, Event, InvalidReply, RawTrait
from ..engines import Engine, TaskContext

Pools = tuple[tuple[RawTrait, ...], ...]


def extract(
    engine: Engine, window: Sequence[Event], *, passes: int, seed: int
) -> tuple[Pools, tuple[str, ...]]:
    """Run the extraction passes, and return each one's pool of raw traits.

    A pass whose reply was unusable gives an empty pool, and its reason is returned beside the
    pools. If every pass was unusable, this raises `InvalidReply`.
    """

    def one_pass(number: int) -> tuple[RawTrait, ...] | InvalidReply:
        try:
            return engine.extract(window, number=number, seed=seed)
        except InvalidReply as error:
            return error

    outcomes = engine.map(one_pass, range(1, passes + 1))
    failed = {n: error for n, error in enumerate(outcomes, 1) if isinstance(error, InvalidReply)}
    if len(failed) == passes:
        raise InvalidReply(failed[1].reason, sum((e.calls for e in failed.values()), ()))
    pools = tuple(() if isinstance(pool, InvalidReply) else pool for pool in outcomes)
    return pools, tuple(f"Pass {n}: {error.reason}" for n, error in failed.items())


def consolidate(
    engine: Engine, pools: Pools, window: Sequence[Event], context: TaskContext, *, limit: int
) -> Consolidation:
    """Merge the pools into traits, checking that each raw trait was either used or dropped."""
    raw = [trait for pool in pools for trait in pool]
    if not raw:
        return Consolidation((), ())
    merged = engine.consolidate(raw, window, context, limit=limit)
    placed = Counter({source for trait in merged.traits for source in trait.merged_from})
    placed.update(dropped.id for dropped in merged.dropped)
    if placed != Counter(trait.id for trait in raw):
        raise InvalidReply("consolidation did not account for each raw trait exactly once")
    return merged
