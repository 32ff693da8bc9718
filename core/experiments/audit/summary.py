"""Summarising an audit: the traits worst first, each check's flag rate, and the themes."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv, stdtrit

from ...domain import rng_for
from .checks import CHECKS
from .checks.protocol import Scope, TraitFlag
from .claims import ClaimReader
from .results import AuditSummary, AuditUnit, CohortTrait, FlagRate, ThemeRow
from .themes import Theme, find_themes
from .verdict import verdict

_RESAMPLES = 2_000
_THEMES_KEPT = 300


def summarise(
    units: Sequence[AuditUnit],
    scope: Scope,
    reader: ClaimReader,
    engine: str,
    method: str,
    judge: str = "",
) -> AuditSummary:
    """Make the checks that compare users, and gather all findings on the profiles of `method`."""
    built = [unit for unit in units if unit.unbuilt is None]
    users = [unit.user for unit in built]
    traits = [
        CohortTrait(user=unit.user, profile=unit.profile, **dict(trait))
        for unit in built
        for trait in unit.traits
    ]
    themes = find_themes([(trait.user, trait.text) for trait in traits], reader)
    raised = [check.in_cohort(themes, len(users)) for check in CHECKS.values()]
    traits = [
        _with_flags(trait, [flags[number] for flags in raised if number in flags])
        for number, trait in enumerate(traits)
    ]
    # An imported profile may bring what a check needs, such as its passes.
    flagging = {check for trait in traits for check in trait.checks}
    skipped = [
        name for name, check in CHECKS.items() if not check.applies(scope) and name not in flagging
    ]

    def rate(check: str) -> FlagRate:
        marked = np.array([trait.has(check) for trait in traits])
        low, high = _interval(marked, traits, users, check)
        return FlagRate(
            engine=engine,
            method=method,
            users=len(users),
            invalid=sum(unit.invalid for unit in units),
            metric=check,
            mean=round(float(marked.mean()), 4),
            low=low,
            high=high,
            flagged=int(marked.sum()),
            by_judge=sum(f.check == check for t in traits for f in t.flags if f.judge),
        )

    unjudged = sum(bool(unit.judgement and unit.judgement.unusable) for unit in built)
    return AuditSummary(
        verdict=verdict(traits, len(built), len(units) - len(built), judge, unjudged),
        results=[rate(check) for check in CHECKS if check not in skipped and traits],
        skipped=skipped,
        users=users,
        profile_engine=built[0].engine if built else engine,
        unbuilt={unit.user: unit.unbuilt for unit in units if unit.unbuilt is not None},
        themes=[_described(theme, traits) for theme in themes[:_THEMES_KEPT]],
        traits=sorted(traits, key=_urgency, reverse=True),
        judge=judge,
        judgements={unit.user: unit.judgement for unit in built if unit.judgement},
    )


def _with_flags(trait: CohortTrait, more: list[TraitFlag]) -> CohortTrait:
    flags = sorted(trait.flags + more, key=lambda flag: -CHECKS[flag.check].weight)
    return trait.model_copy(update={"flags": flags})


def _urgency(trait: CohortTrait) -> tuple[int, float]:
    """Rank a trait by the weight of its flags, and then by how far it moves decisions."""
    return sum(CHECKS[check].weight for check in trait.checks), trait.influence or 0.0


def _interval(
    marked: np.ndarray, traits: Sequence[CohortTrait], users: Sequence[str], check: str
) -> tuple[float, float]:
    """Give a 95% bootstrap interval over users for the share of traits that are marked.

    Resampling few users or few flags gives too little width, so it is never narrower than the exact
    binomial interval.
    """
    if len(users) < 2:
        return 0.0, 1.0
    position = {user: number for number, user in enumerate(users)}
    owners = np.array([position[trait.user] for trait in traits])
    flagged = np.bincount(owners, marked, len(users))
    held = np.bincount(owners, minlength=len(users))
    rng = rng_for("audit", check)
    draws = (rng.integers(len(users), size=len(users)) for _ in range(_RESAMPLES))
    shares = [flagged[draw].sum() / max(held[draw].sum(), 1) for draw in draws]
    low, high = np.quantile(shares, [0.025, 0.975])
    hits = marked.sum()
    misses = len(marked) - hits
    low = min(low, betaincinv(hits, misses + 1, 0.025) if hits else 0)
    high = max(high, betaincinv(hits + 1, misses, 0.975) if misses else 1)
    return round(float(low), 4), round(float(high), 4)


def _described(theme: Theme, traits: Sequence[CohortTrait]) -> ThemeRow:
    """Add to a theme its traits' mean influence, with the margin of a 95% t interval."""
    members = [traits[number] for number in theme.members]
    moves = [trait.influence or 0.0 for trait in members]
    margin = 1.0  # a single trait gives no interval
    if len(moves) > 1:
        margin = stdtrit(len(moves) - 1, 0.975) * np.std(moves, ddof=1) / np.sqrt(len(moves))
    return ThemeRow(
        label=theme.label,
        users=theme.users,
        influence=round(float(np.mean(moves)), 4),
        margin=round(float(margin), 4),
        members=[(trait.user, trait.trait) for trait in members],
    )
