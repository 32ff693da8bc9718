"""A cohort's findings: the queue, the rate of each flag, the themes, and a verdict."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from ...domain import Json, rng_for, to_json
from .claims import Interpreter
from .results import CHECKS, SERIOUS
from .themes import SMALLEST_COHORT, Theme, find_themes, too_common

_RESAMPLES = 2_000
_THEMES_KEPT = 300


def summarise(
    units: Sequence[Json], interpreter: Interpreter, engine: str, method: str, skipped: list[str]
) -> Json:
    """`traits` lists every trait, worst first; those with flags are the queue."""
    built = [unit for unit in units if "traits" in unit]
    traits = [
        {"user": unit["user"], "profile": unit["profile"]} | trait
        for unit in built
        for trait in unit["traits"]
    ]
    themes = find_themes([(trait["user"], trait["text"]) for trait in traits], interpreter)
    for number, flag in too_common(themes, len(built)).items():
        traits[number]["flags"] = [*traits[number]["flags"], to_json(flag)]
    for trait in traits:
        trait["flags"] = sorted(trait["flags"], key=lambda flag: -CHECKS[flag["check"]].weight)
    skipped = [*skipped, *(["common"] if len(built) < SMALLEST_COHORT else [])]
    users, invalid = [unit["user"] for unit in built], sum(unit["invalid"] for unit in units)
    common = {"engine": engine, "method": method, "users": len(users), "invalid": invalid}
    return {
        "verdict": _verdict(traits, len(built), len(units) - len(built)),
        "results": [
            common | {"metric": check} | _rate(traits, users, check)
            for check in CHECKS
            if check not in skipped and traits
        ],
        "skipped": skipped,
        "users": users,
        "profile_engine": built[0]["engine"] if built else engine,
        "unbuilt": {unit["user"]: unit["unbuilt"] for unit in units if "unbuilt" in unit},
        "themes": [_described(theme, traits) for theme in themes[:_THEMES_KEPT]],
        "traits": sorted(traits, key=_urgency, reverse=True),
    }


def is_serious(trait: Json) -> bool:
    return any(CHECKS[flag["check"]].weight >= SERIOUS for flag in trait["flags"])


def _urgency(trait: Json) -> tuple[int, float]:
    """Among equal faults, the trait that moves decisions most does the most harm."""
    return sum(CHECKS[flag["check"]].weight for flag in trait["flags"]), trait["influence"] or 0.0


def _rate(traits: Sequence[Json], users: Sequence[str], check: str) -> Json:
    """The share of traits with the flag, and a 95% bootstrap interval over users."""
    position = {user: number for number, user in enumerate(users)}
    owners = np.array([position[trait["user"]] for trait in traits])
    marked = np.array([any(f["check"] == check for f in trait["flags"]) for trait in traits])
    flagged, held = (np.bincount(owners, weights, len(users)) for weights in (marked, None))
    rng = rng_for("audit", check)
    draws = (rng.integers(len(users), size=len(users)) for _ in range(_RESAMPLES))
    shares = [flagged[draw].sum() / max(held[draw].sum(), 1) for draw in draws]
    low, high = np.quantile(shares, [0.025, 0.975]).round(4).tolist()
    if not marked.any():  # resampling zeros gives no width, so take the exact binomial bound
        high = round(1 - 0.025 ** (1 / len(traits)), 4)
    mean = round(float(marked.mean()), 4)
    return {"mean": mean, "low": low, "high": high, "flagged": int(marked.sum())}


def _described(theme: Theme, traits: Sequence[Json]) -> Json:
    members = [traits[number] for number in theme.members]
    moves = [trait["influence"] or 0.0 for trait in members]
    margin = 1.0  # one holder says nothing of the others
    if len(moves) > 1:
        margin = stdtrit(len(moves) - 1, 0.975) * np.std(moves, ddof=1) / np.sqrt(len(moves))
    return {
        "label": theme.label,
        "users": theme.users,
        "influence": round(float(np.mean(moves)), 4),
        "margin": round(float(margin), 4),
        "members": [[trait["user"], trait["trait"]] for trait in members],
    }


def _verdict(traits: Sequence[Json], profiles: int, unbuilt: int) -> str:
    if profiles and not traits:
        return "Every profile is empty, so there is nothing to check. Do the items have any fields?"
    serious = [trait for trait in traits if is_serious(trait)]
    weak = sum(bool(trait["flags"]) for trait in traits) - len(serious)
    affected = len({trait["user"] for trait in serious})
    wrong = f"{len(serious):,} may be wrong (in {affected:,} of the profiles)"
    sound = len(traits) - len(serious) - weak
    text = (
        f"Of {len(traits):,} traits in {profiles:,} profile{'s' * (profiles != 1)}, "
        f"{wrong if serious else 'none looks wrong'}, {weak:,} look{'s' * (weak == 1)} weak, and "
        f"{sound:,} pass{'es' * (sound == 1)} every check."
    )
    return text + (f" Unusable replies left {unbuilt:,} more with no profile." if unbuilt else "")
