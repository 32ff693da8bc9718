"""How many of the traits that an LLM wrote the free checks accuse, and how many they leave.

Run `python -m benchmarks.audit_written DATASET PROFILES.jsonl`, on a file from `profiles export`.
A capable model's traits are mostly sound, so the aim is to accuse under 8%.
"""

import argparse
from pathlib import Path

from benchmarks.audit_rates import rate
from core.datasets import Dataset, read_lines
from core.experiments.audit.checks import CHECKS
from core.experiments.audit.checks.protocol import Evidence, TraitFlag
from core.experiments.audit.claims import ClaimReader
from core.experiments.audit.job import check_profile
from core.experiments.audit.results import CheckedTrait
from core.reading import TraitReader
from core.workspace import Workspace
from core.workspace.transfer.profile_file import read_profiles


def checked(dataset: Dataset, path: Path) -> list[CheckedTrait]:
    reader = ClaimReader(TraitReader(dataset))
    entries = read_profiles(read_lines(path), path.name)
    return [t for entry in entries for t in check_profile(Evidence(entry.profile, dataset, reader))]


def accusations(trait: CheckedTrait) -> list[TraitFlag]:
    return [flag for flag in trait.flags if CHECKS[flag.check].serious]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", nargs="+", metavar="DATASET PROFILES", help="one pair or more")
    pairs, datasets = parser.parse_args().pairs, Workspace().datasets
    if len(pairs) % 2:
        parser.error("give a file of profiles after each dataset")
    traits = [
        trait
        for name, path in zip(pairs[::2], pairs[1::2], strict=True)
        for trait in checked(datasets.open(name), Path(path))
    ]
    for trait in traits:
        for flag in accusations(trait):
            print(f"{trait.text}\n    {flag.check}: {flag.reason}")
    print(f"\nAccused: {rate([(bool(accusations(t)), t.text) for t in traits])}")
    print(f"Not checked: {rate([(bool(t.unchecked), t.text) for t in traits])}")


if __name__ == "__main__":
    main()
