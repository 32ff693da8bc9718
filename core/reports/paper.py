"""Evaluations as one LaTeX table for a paper, with a group of columns for each run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..domain import TraitscopeError, choose, method_name
from ..domain.engines import engine_note
from ..recommenders.references import REFERENCE_ENGINE, REFERENCES
from ..runs.run import Run
from ..runs.scoring.fair_test import split_tests
from ..runs.scoring.results import EvaluationSummary, Score
from ..runs.scoring.scores import LOWER_IS_BETTER
from ..runs.scoring.wording import name_of_test
from .tables import latex_text

_METRICS = {"overlap": "Overlap", "ndcg": "nDCG", "js_distance": "JS distance"}
_KEY = (
    r"Means over users; the small figures lead up and down to the ends of the 95\% interval. The "
    r"best is in bold and the second underlined. $^{*}$ and $^{**}$: better than the second at "
    r"$p \leq 0.05$ and $0.01$ (paired, Holm-adjusted)."
)
_MOST_UNSCALED = 4


@dataclass(frozen=True)
class _Group:
    """One test of one run. Rows name their engine only where it has several."""

    dataset: str
    summary: EvaluationSummary
    metrics: list[str]
    unfinished: bool

    @property
    def engines(self) -> list[str]:
        agents = (row for row in self.summary.results if row.method != "position-biased")
        return list(dict.fromkeys(r.engine for r in agents if r.engine != REFERENCE_ENGINE))

    @property
    def facts(self) -> tuple[str, str, str]:
        test = name_of_test(self.summary.negatives or "uniform").lower()
        return self.dataset, ", ".join(self.engines) or REFERENCE_ENGINE, test

    @property
    def about(self) -> str:
        """The caption's sentence on this group's data, users and engines."""
        rows = [row for row in self.summary.results if row.metric in self.metrics]
        dataset, _, test = self.facts
        if self.summary.one_person:
            said = f"On {dataset}, there is one person, so no interval,"
        else:
            fewest, most = min(row.users for row in rows), max(row.users for row in rows)
            users = f"{most:,}" if fewest == most else f"{fewest:,}–{most:,}"
            said = f"On {dataset}, the {test} has {users} users"
        if self.engines:
            noun = "engine" if len(self.engines) == 1 else "engines"
            said += f" and the {noun} {' and '.join(map(_noted, self.engines))}"
        if self.unfinished:
            said += "; the run is unfinished"
        if any(row.invalid for row in rows):
            said += "; unusable replies score as the worst"
        return f"{said}."

    def entrant(self, row: Score) -> tuple[str, str]:
        """Give a row's method, and its engine where that tells it from another row."""
        if len(self.engines) > 1 and row.engine in self.engines:
            return row.method, row.engine
        return row.method, ""

    def column(self, metric: str) -> dict[tuple[str, str], str]:
        """Write each entrant's cell. Scores that print alike share a place."""
        rows = [row for row in self.summary.results if row.metric == metric]
        ranked = sorted({round(r.mean, 3) for r in rows}, reverse=metric not in LOWER_IS_BETTER)
        leaders = [row for row in rows if round(row.mean, 3) in ranked[:2]]
        cells = {}
        for row in rows:
            text = f"{row.mean:.3f}"
            place = ranked.index(round(row.mean, 3))
            if place == 0:
                text = rf"\textbf{{{text}}}{self._stars(row, leaders)}"
            elif place == 1:
                text = rf"\underline{{{text}}}"
            cells[self.entrant(row)] = text + _interval(row)
        return cells

    def _stars(self, best: Score, leaders: Sequence[Score]) -> str:
        """Mark the best score by its weakest test against the other leaders."""
        pairs = (pair for pair in self.summary.pairs if pair.metric == best.metric)
        p = {pair.rival.who: pair.p for pair in pairs if pair.who == best.who}
        weakest = max((p.get(row.who, 1.0) for row in leaders if row is not best), default=1.0)
        if weakest <= 0.01:
            return "$^{**}$"
        return "$^{*}$" if weakest <= 0.05 else ""


def paper_table(
    runs: Sequence[Run], metrics: Sequence[str] = (), caption: str = "", label: str = "tab:results"
) -> str:
    """Write the LaTeX, which needs booktabs and graphicx. By default it has every metric."""
    if not re.fullmatch(r"[A-Za-z0-9:._-]+", label):
        raise TraitscopeError("A label may have only letters, digits and : . _ -")
    groups = [group for run in runs for group in _groups(run, metrics)]
    if not groups:
        raise TraitscopeError("None of these runs has any of those metrics.")
    title = caption.strip() or "Results"
    if title[-1] not in ".?!":
        title += "."
    about = " ".join(dict.fromkeys(group.about for group in groups))
    lines = [
        r"% \usepackage{booktabs,graphicx}",
        r"\begin{table*}",
        r"\centering\small",
        r"\setlength{\belowcaptionskip}{6pt}",
        rf"\caption{{{latex_text(title)} {latex_text(about)} {_KEY}}}",
        rf"\label{{{label}}}",
        *_tabular(groups),
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _tabular(groups: Sequence[_Group]) -> list[str]:
    """Write the methods' rows above the references'. A wide table is scaled to the page."""
    columns = [group.column(metric) for group in groups for metric in group.metrics]
    entrants = list(dict.fromkeys(entrant for column in columns for entrant in column))
    lines = [
        r"\renewcommand{\arraystretch}{1.3}%",
        rf"\begin{{tabular}}{{l{'l' * len(columns)}}}",
        r"\toprule",
        *_headings(groups),
    ]
    for references in (False, True):
        block = [entrant for entrant in entrants if (entrant[0] in REFERENCES) == references]
        if block:
            lines.append(r"\midrule")
        for method, engine in block:
            name = f"{method_name(method)} ({engine})" if engine else method_name(method)
            cells = [column.get((method, engine), "--") for column in columns]
            lines.append(_row([latex_text(name), *cells]))
    lines += [r"\bottomrule", r"\end{tabular}%"]
    if len(columns) > _MOST_UNSCALED:
        return [r"\resizebox{\linewidth}{!}{%", *lines, "}"]
    return lines


def _headings(groups: Sequence[_Group]) -> list[str]:
    """Head each group by the facts in which the groups differ, or else by its dataset."""
    differing = [n for n in range(3) if len({group.facts[n] for group in groups}) > 1] or [0]
    spans = [""]
    rules = []
    first_column = 2
    for group in groups:
        title = ", ".join(group.facts[n] for n in differing)
        width = len(group.metrics)
        spans.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(title)}}}")
        rules.append(rf"\cmidrule(lr){{{first_column}-{first_column + width - 1}}}")
        first_column += width
    metrics = [_heading(metric) for group in groups for metric in group.metrics]
    return [_row(spans), "".join(rules), _row(["Method", *metrics])]


def _noted(engine: str) -> str:
    note = engine_note(engine)
    return f"{engine} ({note})" if note else engine


def _groups(run: Run, wanted: Sequence[str]) -> list[_Group]:
    if run.kind != "evaluate" or not run.summary.get("results"):
        raise TraitscopeError(f"The run {run.id} is not an evaluation with results.")
    summary = EvaluationSummary.model_validate(run.summary)
    has = list(dict.fromkeys(row.metric for row in summary.results))
    twice = {row.metric for row in summary.results if row.condition}
    chosen = [metric for metric in wanted or has if metric in has]
    if not chosen:
        choose("metric", wanted[0], has)
    groups = [
        _Group(
            run.dataset_name,
            test,
            [m for m in chosen if m in twice or not condition],
            run.status != "finished",
        )
        for condition, test in split_tests(summary).items()
    ]
    return [group for group in groups if group.metrics]


def _interval(row: Score) -> str:
    """Both of its arms, since an interval near the end of a metric's range is lopsided."""
    if row.low is None or row.high is None:
        return ""
    return rf"\,$^{{{row.high - row.mean:+.3f}}}_{{-{row.mean - row.low:.3f}}}$"


def _heading(metric: str) -> str:
    name, at, size = metric.partition("@")
    arrow = r"$\downarrow$" if metric in LOWER_IS_BETTER else r"$\uparrow$"
    return f"{latex_text(_METRICS.get(name, name.upper()) + at + size)} {arrow}"


def _row(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
