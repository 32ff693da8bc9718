"""Whether the embedded engine's profiles praise what was disliked, and whether they hold still.

    python -m benchmarks.profiles [--dataset NAME] [--users 100] [--show]

For the second figure, 28 events of a few other users are added, and the profiles are built again.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from core.datasets import Dataset
from core.domain import EngineSpec, Profile, rng_for
from core.reading import TraitReader
from core.reading.liking import is_disliked
from core.stats.intervals import wilson
from core.workspace import Workspace

from .validation import cohort, event_table, with_events

EMBEDDED = EngineSpec("embedded")
ACTIVE_USERS = 7
EVENTS_EACH = 4


def praises_a_dislike(profile: Profile, dataset: Dataset, reader: TraitReader) -> bool:
    """Whether a trait is in favour of a quoted title that the user rated low."""
    train = dataset.history(profile.user).train
    disliked = {event.item.id for event in train if is_disliked(event, dataset.scale)}
    for trait in profile.traits:
        for taste in reader.read(trait.text).tastes:
            item = reader.matcher.knowledge.find(taste.subject.example or "\0")
            if item and item.id in disliked and taste.affinity > 0 and taste.liking >= 0:
                return True
    return False


def with_additions(dataset: Dataset, idle: Sequence[str], folder: Path, seed: int) -> Dataset:
    """The dataset after some users who are not `idle` each had a few more events."""
    events = event_table(dataset).drop(columns="train")
    rng = rng_for("additions", seed)
    others = sorted(set(events["user"]) - set(idle))
    added = events.iloc[rng.choice(len(events), ACTIVE_USERS * EVENTS_EACH, replace=False)].copy()
    added["user"] = rng.choice(others, ACTIVE_USERS, replace=False).repeat(EVENTS_EACH)
    if dataset.has_times:
        added["time"] = events["time"].max() + 1
    return with_events(dataset, pd.concat([events, added]), folder)


def share(found: Sequence[bool]) -> str:
    low, high = wilson(sum(found), len(found))
    return f"{sum(found)} of {len(found)} ({abs(low):.0%} to {high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="movielens-small")
    parser.add_argument("--users", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="draws the added events")
    parser.add_argument("--show", action="store_true", help="list the traits that changed")
    given = parser.parse_args()
    dataset = Workspace().datasets.open(given.dataset)
    users = cohort(dataset, given.users)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Workspace(folder)
        lab = scratch.lab(dataset)
        before = [lab.profiler(EMBEDDED).profile(user) for user in users]
        praising = [praises_a_dislike(profile, dataset, lab.reader) for profile in before]
        print("praise a disliked title:", share(praising))
        lab = scratch.lab(with_additions(dataset, users, Path(folder) / "grown", given.seed))
        after = [lab.profiler(EMBEDDED).profile(user) for user in users]
    same = []
    for old, new in zip(before, after, strict=True):
        was = {trait.text for trait in old.traits}
        now = {trait.text for trait in new.traits}
        same.append(was == now)
        if given.show and was != now:
            print(old.user, sorted(was - now), "->", sorted(now - was))
    print("keep the same traits:", share(same))


if __name__ == "__main__":
    main()
