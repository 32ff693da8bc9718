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
        rows = [row for row in self.summary.results if row.metric in self.metrics]
        users = "–".join(f"{n:,}" for n in sorted({f(r.users for r in rows) for f in (min, max)}))
        dataset, engines, test = self.facts
        noted = [f"{e} ({note})" if (note := engine_note(e)) else e for e in engines.split(", ")]
        played = f"the engine{'s' * (len(noted) > 1)} {' and '.join(noted)}"
        said = f"On {dataset}, the {test} has {users} users"
        if self.summary.one_person:
            said = f"On {dataset}, there is one person, so no interval,"
        said += f" and {played}" * bool(self.engines)
        said += "; the run is unfinished" * self.unfinished
        return said + "; unusable replies score as the worst" * any(r.invalid for r in rows) + "."

    def entrant(self, row: Score) -> tuple[str, str]:
        return row.method, row.engine if len(
            self.engines
        ) > 1 and row.engine in self.engines else ""

    def column(self, metric: str) -> dict[tuple[str, str], str]:
        rows = [row for row in self.summary.results if row.metric == metric]
        ranked = sorted({round(r.mean, 3) for r in rows}, reverse=metric not in LOWER_IS_BETTER)
        leaders = [row for row in rows if round(row.mean, 3) in ranked[:2]]
        p = {(t.who, t.rival.who): t.p for t in self.summary.pairs if t.metric == metric}
        cells = {}
        for row in rows:
            text, place, mark = f"{row.mean:.3f}", ranked.index(round(row.mean, 3)), ""
            if place == 0:
                rivals = (p.get((row.who, r.who), 1.0) for r in leaders if r is not row)
                worst = max(rivals, default=1.0)
                mark = "^{**}" if worst <= 0.01 else "^{*}" if worst <= 0.05 else ""
            if place < 2:
                text = rf"\underline{{{text}}}" if place else rf"\textbf{{{text}}}"
            cells[self.entrant(row)] = text + f"${mark}$" * bool(mark) + _interval(row)
        return cells


def paper_table(
    runs: Sequence[Run], metrics: Sequence[str] = (), caption: str = "", label: str = "tab:results"
) -> str:
    """A table that needs booktabs and graphicx. By default it has every metric."""
    if not re.fullmatch(r"[A-Za-z0-9:._-]+", label):
        raise TraitscopeError("A label may have only letters, digits and : . _ -")
    groups = [group for run in runs for group in _groups(run, metrics)]
    if not groups:
        raise TraitscopeError("None of these runs has any of those metrics.")
    columns = [group.column(metric) for group in groups for metric in group.metrics]
    entrants = list(dict.fromkeys(entrant for column in columns for entrant in column))
    differing = [n for n in range(3) if len({group.facts[n] for group in groups}) > 1] or [0]
    spans, rules, first = [""], [], 2
    for group in groups:
        title, width = ", ".join(group.facts[n] for n in differing), len(group.metrics)
        spans.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(title)}}}")
        rules.append(rf"\cmidrule(lr){{{first}-{first + width - 1}}}")
        first += width
    lines = [
        r"\renewcommand{\arraystretch}{1.3}%",
        rf"\begin{{tabular}}{{l{'l' * len(columns)}}}",
        r"\toprule",
        _row(spans),
        "".join(rules),
    ]
    lines.append(_row(["Method", *(_heading(m) for group in groups for m in group.metrics)]))
    for references in (False, True):
        block = [entrant for entrant in entrants if (entrant[0] in REFERENCES) == references]
        lines += [r"\midrule"] * bool(block)
        for method, engine in block:
            name = latex_text(method_name(method) + (f" ({engine})" if engine else ""))
            lines.append(_row([name, *(column.get((method, engine), "--") for column in columns)]))
    lines += [r"\bottomrule", r"\end{tabular}%"]
    if len(columns) > _MOST_UNSCALED:
        lines = [r"\resizebox{\linewidth}{!}{%", *lines, "}"]
    title = caption.strip() or "Results"
    title += "." * (title[-1] not in ".?!")
    about = " ".join(dict.fromkeys(group.about for group in groups))
    said = f"{latex_text(title)} {latex_text(about)} {_KEY}"
    head = [r"% \usepackage{booktabs,graphicx}", r"\begin{table*}", r"\centering\small"]
    head += [r"\setlength{\belowcaptionskip}{6pt}", rf"\caption{{{said}}}", rf"\label{{{label}}}"]
    return "\n".join([*head, *lines, r"\end{table*}", ""])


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
