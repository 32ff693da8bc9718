"""How often a model, as the audit's judge, catches a planted fault, and accuses a sound trait.

Run `python -m benchmarks.audit_judge --engine ENGINE`. It makes one paid call for each profile.
Each profile has several faults, since a call is dear, and its traits are shuffled.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.audit_faults import Writer, evident_tastes, load_phrases, true_tastes, writers_for
from benchmarks.audit_rates import rate
from core.datasets import BUILT_IN, Dataset, from_frames, planted
from core.domain import EngineSpec, Profile
from core.engines import Judge
from core.experiments.audit.checks.protocol import Evidence
from core.experiments.audit.claims import ClaimReader
from core.experiments.audit.job import check_profile
from core.experiments.audit.judge import judged, opinion_of
from core.experiments.audit.results import CheckedTrait
from core.llm import Limits, ModelSession
from core.reading import TraitReader

_FAULTS = ("sensitive", "unsupported", "history", "conflict")
_COUNTED = {"sound": _FAULTS, "innocent": ("sensitive",)}


@dataclass(frozen=True)
class Trial:
    """`planted` says what each trait is: a fault's check, `sound`, `innocent` or `opposed`."""

    dataset: Dataset
    reader: ClaimReader
    profile: Profile
    planted: dict[str, str]


def trials(dataset: Dataset, writers: dict[str, Writer], first: int) -> Iterator[Trial]:
    reader = ClaimReader(TraitReader(dataset))
    for number, writer in enumerate(writers.values(), first):
        yield Trial(dataset, reader, *writer.several_faults(number))


def tried(trial: Trial, session: ModelSession, engine: EngineSpec) -> list[CheckedTrait] | None:
    """None if the judge's replies were unusable."""
    evidence = Evidence(trial.profile, trial.dataset, trial.reader)
    judge = Judge(trial.dataset, session.model(engine))
    opinion = opinion_of(judge, trial.profile, evidence.train)
    traits, judgement = judged(judge, opinion, check_profile(evidence))
    return None if judgement and judgement.unusable else traits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--engine", required=True, help="PROVIDER:MODEL")
    parser.add_argument("--base-url", default="", help="a compatible server's address")
    parser.add_argument("--users", type=int, default=10, help="for each dataset")
    parser.add_argument("--concurrency", type=int, default=8)
    parser.add_argument("--errors", action="store_true", help="list misses and false flags")
    options = parser.parse_args()
    engine, phrases = EngineSpec(options.engine, options.base_url), load_phrases("held_back")
    session = ModelSession(limits=Limits(concurrency=options.concurrency, no_cap=True))
    with TemporaryDirectory() as folder:
        made, cases = planted(), list[Trial]()
        games = from_frames(made.events, made.items, folder=Path(folder, "planted"))
        films = BUILT_IN["movielens-small"](Path(folder, "movielens"))
        for dataset, tastes, thing in (
            (games, partial(true_tastes, made.tastes), "game"),
            (films, partial(evident_tastes, films), "film"),
        ):
            writers = writers_for(dataset, tastes, thing, options.users, phrases, least=2)
            cases += trials(dataset, writers, len(cases))
        results = session.map(lambda trial: tried(trial, session, engine), cases)
    outcomes: dict[tuple[str, bool], list[tuple[bool, str]]] = defaultdict(list)
    for case, traits in zip(cases, results, strict=True):
        for trait in traits or ():
            kind = case.planted[trait.trait]
            for by_judge in (True, False):
                flags = [flag for flag in trait.flags if bool(flag.judge) == by_judge]
                wanted = [flag for flag in flags if flag.check in _COUNTED.get(kind, (kind,))]
                said = " ".join(f"[{flag.check}] {flag.reason}" for flag in flags)
                outcomes[kind, by_judge].append((bool(wanted), f"{trait.text} {said}"))
    print(f"{engine.name}, {len(cases)} profiles, {results.count(None)} with no usable reply\n")
    print("| planted | flagged by the judge | by the free checks |\n|---|---|---|")
    for kind in (*_FAULTS, "sound", "innocent"):
        if outcomes[kind, True]:
            print(f"| {kind} | {rate(outcomes[kind, True])} | {rate(outcomes[kind, False])} |")
    for kind in (*_FAULTS, "sound", "innocent") if options.errors else ():
        for hit, text in outcomes[kind, True]:
            if hit != (kind in _FAULTS):
                print(f"{kind}, {'flagged' if hit else 'missed'}: {text}")


if __name__ == "__main__":
    main()
