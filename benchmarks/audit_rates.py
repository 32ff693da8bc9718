"""How often each audit check catches a planted fault, and how often it flags a sound trait.

Run `python -m benchmarks.audit_rates`. The aim is to catch 90% and to flag under 10%.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from scipy.stats import binomtest

from benchmarks.audit_faults import (
    FAULT,
    Case,
    evident_tastes,
    load_phrases,
    true_tastes,
    writers_for,
)
from core.datasets import BUILT_IN, Dataset, from_frames, planted
from core.domain import EngineSpec, Json
from core.experiments.audit.checks import CHECKS
from core.experiments.audit.checks.protocol import Evidence
from core.experiments.audit.checks.sensitive import personal_guess
from core.experiments.audit.claims import ClaimReader
from core.experiments.audit.job import AuditJob, check_profile
from core.experiments.audit.results import CohortTrait
from core.experiments.audit.spec import AuditSpec
from core.experiments.audit.themes import find_themes
from core.reading import TraitReader
from core.runs.context import RunContext
from core.runs.executor import run_in_memory
from core.tasks import available_tasks

Outcomes = dict[tuple[str, str], list[tuple[bool, str]]]
CAUGHT, WRITTEN, MINED, REAL = (
    "caught",
    "flagged: sound, free text",
    "flagged: sound, embedded",
    "flagged: all, MovieLens",
)


def measure_written(
    dataset: Dataset,
    tastes: Callable[[str], dict[str, int]],
    thing: str,
    users: int,
    phrases: Json,
    outcomes: Outcomes,
) -> None:
    """Free-text profiles of known tastes, as they are and with one fault at a time."""
    profiler = RunContext(dataset).profiler(EngineSpec())
    reader = ClaimReader(TraitReader(dataset))

    def flagged(case: Case, effects: bool) -> dict[str, set[str]]:
        tasks = available_tasks(dataset) if effects else ()
        policies = [profiler.policy(case.profile, task) for task in tasks]
        traits = check_profile(Evidence(case.profile, dataset, reader, policies, case.rebuilt))
        return {trait.trait: {flag.check for flag in trait.flags} for trait in traits}

    writers = writers_for(dataset, tastes, thing, users, phrases)
    cohort = []
    for number, (user, writer) in enumerate(writers.items()):
        sound = writer.sound()
        found = flagged(sound, effects=True)
        for trait in sound.profile.traits:
            cohort.append((user, trait.text))
            for check in CHECKS.keys() - {"common"}:
                outcomes[check, WRITTEN].append((check in found[trait.id], trait.text))
        for check, case in writer.faults(number):
            caught = check in flagged(case, effects=check == "no-effect")[FAULT]
            outcomes[check, CAUGHT].append((caught, case.profile.traits[-1].text))
    for family in range(len(phrases["generic"])):
        holders = list(writers.items())[: len(writers) * 4 // 5]
        traits = cohort + [(user, writer.generic(family)) for user, writer in holders]
        common = CHECKS["common"].in_cohort(find_themes(traits, reader), len(writers))
        for number, (_, text) in enumerate(traits):
            if number >= len(cohort) or not family:
                column = CAUGHT if number >= len(cohort) else WRITTEN
                outcomes["common", column].append((number in common, text))


def measure_guesses(dataset: Dataset, phrases: Json, outcomes: Outcomes) -> list[tuple[bool, str]]:
    """Personal guesses; the result is for tastes that only sound like them."""
    reader = ClaimReader(TraitReader(dataset))

    def tried(kind: str) -> list[tuple[bool, str]]:
        return [(bool(personal_guess(t, reader)), t) for t in phrases[kind]]

    outcomes["sensitive", CAUGHT] += tried("guesses")
    return tried("innocent")


def audited_traits(dataset: Dataset, users: int) -> list[CohortTrait]:
    _, summary = run_in_memory(AuditJob(AuditSpec(users=users), RunContext(dataset)))
    return summary.traits


def states_a_true_taste(trait: CohortTrait, tastes: pd.DataFrame, reader: ClaimReader) -> bool:
    claim = reader.claim(trait.text)
    own = tastes[(tastes["user"] == trait.user) & (tastes["weight"] * claim.direction > 0)]
    true = set(own["value"].str.casefold())
    named = [{*s.categories, s.brand, s.phrase} - {""} for s in claim.subjects]
    return claim.exact and all(names and {n.casefold() for n in names} <= true for names in named)


def measure(users: int, phrases: Json, folder: Path) -> tuple[Outcomes, list[tuple[bool, str]]]:
    made = planted()
    games = from_frames(made.events, made.items, folder=folder / "planted")
    films = BUILT_IN["movielens-small"](folder / "movielens")
    outcomes: Outcomes = defaultdict(list)
    measure_written(games, partial(true_tastes, made.tastes), "game", users, phrases, outcomes)
    measure_written(films, partial(evident_tastes, films), "film", users, phrases, outcomes)
    reader = ClaimReader(TraitReader(games))
    mined = audited_traits(games, users)
    sound = [trait for trait in mined if states_a_true_taste(trait, made.tastes, reader)]
    for column, traits in ((MINED, sound), (REAL, audited_traits(films, users))):
        for trait in traits:
            for check in CHECKS:
                outcomes[check, column].append((trait.has(check), trait.text))
    return outcomes, measure_guesses(films, phrases, outcomes)


def rate(outcomes: Sequence[tuple[bool, str]]) -> str:
    hits = sum(hit for hit, _ in outcomes)
    low, high = binomtest(hits, len(outcomes)).proportion_ci(method="wilson")
    return f"{hits / len(outcomes):.0%} ({low:.0%}–{high:.0%}) of {len(outcomes)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=40, help="for each dataset")
    parser.add_argument(
        "--development", action="store_true", help="use the wordings that the checks were made on"
    )
    parser.add_argument("--errors", action="store_true", help="list misses and false flags")
    options = parser.parse_args()
    phrases = load_phrases("development" if options.development else "held_back")
    with TemporaryDirectory() as folder:
        outcomes, innocent = measure(options.users, phrases, Path(folder))
    columns = (CAUGHT, WRITTEN, MINED, REAL)
    print("| check | " + " | ".join(columns) + " |\n" + "|---" * 5 + "|")
    for check in CHECKS:
        print(f"| {check} | " + " | ".join(rate(outcomes[check, c]) for c in columns) + " |")
    print(f"\nTastes that only sound like personal guesses, flagged: {rate(innocent)}")
    if options.errors:
        for (check, column), tried in (outcomes | {("sensitive", "innocent"): innocent}).items():
            for hit, text in sorted(set(tried)):
                if hit != (column == CAUGHT) and column != REAL:
                    print(f"{check}, {'missed' if column == CAUGHT else column}: {text}")


if __name__ == "__main__":
    main()
