"""Remakes the tables of docs/results.md, on the embedded engine and in a fresh workspace.

Each part replaces the text between its two markers. A dataset that is not given keeps its tables.

    python -m benchmarks.results [--beauty PATH] [--books PATH] [--only PART ...]
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from core.domain import PACKAGE_DIR
from core.experiments.evaluation.spec import PAPER_METHODS, EvaluationSpec
from core.experiments.studies.results import StudySummary
from core.experiments.studies.spec import StudySpec
from core.runs.scoring.fair_test import split_tests
from core.runs.scoring.results import EvaluationSummary, PairedTest
from core.runs.scoring.tables import gap_cell, score_text, tables_by_test
from core.runs.scoring.wording import name_of_test
from core.workspace import Run, Workspace

PAGE = PACKAGE_DIR / "docs" / "results.md"
MOVIELENS = "movielens-small"
METHODS = (*PAPER_METHODS[:-1], "unmapped", "apg", "swapped")
BEAUTY_DATE = "2014-04-01"
METRIC = "overlap@3:10"
OTHER_METRICS = ("ndcg@10", "rmse", "js_distance")


def finished(workspace: Workspace, spec: EvaluationSpec | StudySpec, dataset: str) -> Run:
    run = workspace.run(spec, dataset)
    print(f"{run.title} on {dataset}: {run.status} in {run.seconds:.0f} s", file=sys.stderr)
    if run.status != "finished":
        sys.exit(run.message)
    return run


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * len(table.columns), *table.itertuples(index=False)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def evaluation(workspace: Workspace, dataset: str, users: int) -> Iterator[str]:
    """One run gives both tests, so each profile is built once."""
    spec = EvaluationSpec(methods=METHODS, users=users, fair_test=True)
    summary = EvaluationSummary.model_validate(finished(workspace, spec, dataset).summary)
    yield summary.verdict
    yield f"**`{METRIC}` in both tests, and how far `apg` is ahead** (bold: a real gap)"
    rows: dict[str, dict[str, str]] = {}
    for test in split_tests(summary).values():
        name = name_of_test(test.negatives).lower()
        for row in (row for row in test.results if row.metric == METRIC):
            line = rows.setdefault(row.method, {"method": row.method})
            line |= {name: score_text(row), f"apg ahead, {name}": _lead(test.pairs, row.method)}
    yield markdown(pd.DataFrame(rows.values()))
    yield "**The other tasks**"
    rows = {}
    for table in tables_by_test(summary):
        for row in (row for row in table.rows if row.metric in OTHER_METRICS):
            column = " ".join([row.metric, *re.findall(r"\(.*\)", table.title)])
            rows.setdefault(row.method, {"method": row.method})[column] = score_text(row)
    for row in summary.personal:
        rows[row.method][row.metric] = score_text(row)
    yield markdown(pd.DataFrame(rows.values()))


def by_date(workspace: Workspace, dataset: str, users: int) -> Iterator[str]:
    spec = EvaluationSpec(methods=("recent", "apg"), tasks=("discrimination",), users=users)
    summary = EvaluationSummary.model_validate(finished(workspace, spec, dataset).summary)
    yield summary.verdict
    rows = [(row.method, score_text(row)) for row in summary.results if row.metric == METRIC]
    yield markdown(pd.DataFrame(rows, columns=["method", f"`{METRIC}`, fair test"]))


def _lead(pairs: list[PairedTest], method: str) -> str:
    for pair in pairs:
        if pair.metric == METRIC and {pair.method, pair.other} == {"apg", method}:
            sign = 1 if pair.method == "apg" else -1
            low, high = sorted((sign * pair.low, sign * pair.high))
            text = gap_cell(sign * pair.gap, low, high, METRIC)
            return f"**{text}**" if pair.real else text
    return "–"


def studies(workspace: Workspace, users: int) -> Iterator[str]:
    rows = []
    for name in ("position", "popularity", "history", "passes", "priors"):
        spec = StudySpec(study=name, users=users, methods=() if name == "priors" else ("apg",))
        summary = StudySummary.model_validate(finished(workspace, spec, MOVIELENS).summary)
        rows.append({"study": f"`{name}`", "users": users, "finding": summary.verdict})
    yield markdown(pd.DataFrame(rows))


def replace_part(page: Path, part: str, blocks: list[str]) -> None:
    marked = re.compile(rf"(?<=<!-- {part} -->\n).*?(?=<!-- /{part} -->)", re.DOTALL)
    body = "\n" + "\n\n".join(blocks) + "\n\n"
    text, found = marked.subn(lambda _: body, page.read_text(encoding="utf-8"))
    if not found:
        sys.exit(f"{page} has no markers for '{part}'.")
    page.write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--beauty", type=Path, help="Amazon Beauty, as `traitscope import` takes it"
    )
    parser.add_argument("--books", type=Path, help="Amazon Books, likewise")
    parts = ("movielens", "studies", "beauty", "beauty-by-date", "books")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--users", type=int, default=200, help="the studies take half as many")
    parser.add_argument("--page", type=Path, default=PAGE)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(home)
        for part in given.only:
            if part == "studies":
                blocks = studies(workspace, given.users // 2)
            elif part == "movielens":
                blocks = evaluation(workspace, MOVIELENS, given.users)
            elif part == "beauty-by-date":
                if not given.beauty:
                    continue
                workspace.datasets.add(given.beauty, name=part, split=BEAUTY_DATE)
                blocks = by_date(workspace, part, given.users)
            elif source := getattr(given, part):
                workspace.datasets.add(source, name=part)
                blocks = evaluation(workspace, part, given.users)
            else:
                continue
            replace_part(given.page, part, list(blocks))


if __name__ == "__main__":
    main()
