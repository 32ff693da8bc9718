"""The embedded engine's scores on a validation slice: the only figures that it is tuned on.

A dataset's training events are split again, 80% for profiles and 20% to predict, so no held-out
event has any part in them.

    python -m benchmarks.validation [--dataset NAME] [--users 100] [--methods apg,recent]
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from core.datasets import Dataset, from_frames, planted
from core.domain import CONTENT_FIELDS, rng_for
from core.engines.embedded import EmbeddedEngine
from core.experiments.evaluation.personal import user_sums
from core.profiles import Profiler
from core.reading import TraitReader
from core.stats.personal import personal_correlation
from core.tasks import available_tasks, js_distance, make_instance, rating_bin
from core.workspace import Workspace

PICKS = 3


def validation_slice(dataset: Dataset, folder: Path) -> Dataset:
    """A dataset made of the other's training events alone."""
    events = event_table(dataset)
    return with_events(dataset, events[events.pop("train")], folder)


def event_table(dataset: Dataset) -> pd.DataFrame:
    """All the dataset's events, with a column that says which are for training."""
    ids = np.array([item.id for item in dataset.items_at(range(dataset.n_items))])
    tables = []
    for position, user in enumerate(dataset.user_ids(range(dataset.n_users))):
        columns = dataset.stored_events(user)[0]
        table = {"user": user, "item": ids[columns["item"]]}
        table["train"] = np.arange(len(columns["item"])) < dataset.train_counts[position]
        if dataset.has_times:
            table["time"] = columns["time"]
        if dataset.scale:
            table["rating"] = columns["rating"]
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)


def with_events(dataset: Dataset, events: pd.DataFrame, folder: Path) -> Dataset:
    """A dataset with the other's items and these events."""
    items = pd.DataFrame(map(asdict, dataset.items_at(range(dataset.n_items))))
    fields = [name for name in CONTENT_FIELDS if name in dataset.fields]
    return from_frames(
        events, items[["id", *fields]], folder=folder, name=dataset.name, scale=dataset.scale
    )


def cohort(dataset: Dataset, size: int) -> list[str]:
    """A fixed random sample of the users who have enough held-out events to be scored."""
    able = np.flatnonzero(dataset.held_out_counts >= PICKS)
    return dataset.user_ids(rng_for("validation").permutation(able)[:size])


def overlap(
    profiler: Profiler, users: Sequence[str], method: str, negatives: str, runs: int
) -> str:
    """`overlap@3:10` with half the width of its 95% interval over users."""
    means = []
    for user in users:
        persona = profiler.cast(user, method, "discrimination").persona
        hits = 0
        for run in range(runs):
            case = make_instance(
                profiler.dataset, user, "discrimination", run=run, picks=PICKS, negatives=negatives
            )
            hits += len({*profiler.engine.decide(persona, case.question).items} & {*case.positives})
        means.append(hits / PICKS / runs)
    return f"{np.mean(means):.3f} ±{1.96 * np.std(means, ddof=1) / len(means) ** 0.5:.3f}"


def rating_errors(
    profiler: Profiler, users: Sequence[str], method: str, runs: int
) -> dict[str, str]:
    """The RMSE of a method's ratings, and the JS distance between their spread and the true one."""
    scale = profiler.dataset.scale
    assert scale
    pairs = []
    personal = []
    for user in users:
        persona = profiler.cast(user, method, "rating").persona
        answers = []
        for run in range(runs):
            case = make_instance(profiler.dataset, user, "rating", run=run)
            given = profiler.engine.decide(persona, case.question).ratings
            answers += [(item, given[item], truth) for item, truth in case.ratings.items()]
        pairs += [answer[1:] for answer in answers]
        personal.append(user_sums(answers, profiler.dataset))
    said, true = np.array(pairs).T
    counts = [np.bincount([rating_bin(r, scale) for r in x], minlength=5) for x in (said, true)]
    return {
        "rmse": f"{np.sqrt(np.mean((said - true) ** 2)):.3f}",
        "personal correlation": "{:.3f} ({:.3f} to {:.3f})".format(
            *personal_correlation(np.array(personal))
        ),
        "js_distance": f"{js_distance(*counts):.3f}",
    }


def recovered(profiler: Profiler, reader: TraitReader, users: Sequence[str]) -> float:
    """The share of strong planted tastes that a trait states, in the right direction."""
    tastes = planted().tastes
    found = []
    for user in users:
        said = [
            t for trait in profiler.profile(user).traits for t in reader.read(trait.text).tastes
        ]
        stated = {
            (name, taste.affinity > 0)
            for taste in said
            if taste.subject.kind != "pair" and abs(taste.affinity) > 0.04
            for name in (*taste.subject.categories, taste.subject.brand, taste.subject.phrase)
        }
        own = tastes[tastes["strong"] & (tastes["user"] == user)]
        found += [pair in stated for pair in zip(own["value"], own["weight"] > 0, strict=True)]
    return float(np.mean(found))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", default="movielens-small")
    parser.add_argument("--methods", default="none,recent,recagent,agent4rec,semantic,apg")
    parser.add_argument("--users", type=int, default=100)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--vocabulary", action="store_true", help="match without embeddings")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        dataset = validation_slice(Workspace().datasets.open(options.dataset), Path(folder))
        engine = EmbeddedEngine(dataset, embeddings=not options.vocabulary)
        profiler = Profiler(dataset, engine)
        users = cohort(dataset, options.users)
        table: dict[str, dict[str, str]] = defaultdict(dict)
        for method in options.methods.split(","):
            for negatives in ("contemporary", "uniform"):
                table[method][negatives] = overlap(profiler, users, method, negatives, options.runs)
            if "rating" in available_tasks(dataset):
                table[method] |= rating_errors(profiler, users, method, options.runs)
        if options.dataset == "planted":
            table["apg"]["strong tastes found"] = f"{recovered(profiler, engine.reader, users):.0%}"
    print(f"{engine.name} on the validation slice of {dataset.name}, {len(users)} users")
    print(pd.DataFrame(table).T.to_string(na_rep=""))


if __name__ == "__main__":
    main()
