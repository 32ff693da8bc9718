"""An evaluation's results, laid out as the tabs of its page."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from ...charts.sections import Lead, Part, Section, Slot, Switch, Table, Verbatim, View, page_only
from ...runs.scoring.tables import PaperTable, score_table, tables_by_test
from ...runs.scoring.verdict import verdict
from ...runs.scoring.wording import name_of_test
from ..segments.sections import segments_beside
from .answer import answer_parts, can_answer
from .by_user import user_parts
from .gaps import gap_parts
from .one_person import one_person_parts
from .one_test import EvaluationResults, OneTest, tests_of
from .published import CAVEAT, OFF, by_source, published_table
from .ratings import PERSONAL_CAPTION, rating_parts
from .scores import score_parts
from .slices.sections import slice_parts


def sections(results: EvaluationResults) -> list[Part]:
    """Lay out an evaluation. The terminal prints only its tables."""
    if not results.summary.results:
        return []
    if results.summary.one_person:
        return one_person_parts(results.summary)
    answer = partial(answer_parts, results)
    views = {
        "answer": View("Does it work?", answer, in_terminal=False),
        "scores": View("Scores", partial(score_parts, results), in_terminal=False),
        "gaps": View("Is the gap real?", _by_test(results, gap_parts), in_terminal=False),
        "ratings": View("Ratings", partial(rating_parts, results), in_terminal=False),
        "slices": View("Where it fails", _by_test(results, slice_parts), in_terminal=False),
        "segments": View(
            "Segments", partial(segments_beside, results), in_terminal=False, on_page=False
        ),
        "users": View("By user", _by_test(results, user_parts), in_report=False, in_terminal=False),
        "tables": View("Tables", partial(_table_parts, results)),
        "runs": View("Two runs", _by_test(results, _two_runs), in_report=False, in_terminal=False),
    }
    if not results.summary.ratings.methods:
        del views["ratings"]
    if not can_answer(results):
        del views["answer"]
    return [Switch("view", views, default="scores", elsewhere=["answer"])]


def _by_test(
    results: EvaluationResults, lay_out: Callable[[OneTest], list[Part]]
) -> Callable[[], list[Part]]:
    """Offer a view for each of the run's tests."""
    views = {
        negatives: View(name_of_test(negatives), partial(lay_out, test))
        for negatives, test in tests_of(results).items()
    }
    return lambda: [Switch("test", views)]


def _two_runs(test: OneTest) -> list[Part]:
    """The page fills this view, since the other runs come and go while these results stay."""
    return [Section("", [Slot("two-runs", test)])]


def _table_parts(results: EvaluationResults) -> list[Part]:
    summary = results.summary
    every = Table("results", lambda: pd.DataFrame(row.to_json() for row in summary.results))
    command = [Verbatim(results.run.command)] if results.run else []
    about = "One row for each engine, method and metric."
    numbers = Section("Every result as numbers", [every, *command], about)
    return [by_source(partial(_paper_tables, results)), page_only(numbers)]


def _paper_tables(results: EvaluationResults, source: str) -> list[Part]:
    opening = Section("", [Lead(verdict(results.summary)), Slot("paper-table")])
    parts: list[Part] = [opening]
    parts += [_paper_table(table, source) for table in tables_by_test(results.summary)]
    if rows := results.summary.personal:
        table = Table("personal", partial(score_table, rows))
        parts.append(Section("Personal correlation", [table], PERSONAL_CAPTION))
    return parts


def _paper_table(table: PaperTable, source: str) -> Section:
    """One of the paper's tables with this run's scores, and the paper's own if asked for."""
    name = f"table-{table.number}-fair" if table.fair else f"table-{table.number}"
    blocks: list[Table | str] = [Table(name, partial(score_table, table.rows))]
    if source != OFF and not table.fair:
        theirs = partial(published_table, table.number, dataset=source)
        blocks += [Table(f"published-{table.number}", theirs), CAVEAT]
    return Section(table.title, blocks, "Means over users, with 95% intervals.")
