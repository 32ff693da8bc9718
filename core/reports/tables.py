"""Writes tables as CSV and LaTeX, escaped so that no text is run as a formula or a command."""

import pandas as pd

from ..domain import method_name
from ..domain.spreadsheets import inert
from ..runs.scoring.wording import is_metric, metric_name

_METHOD_COLUMNS = ("method", "Method", "Agent", "ahead", "behind")
_MOST_LETTERS = 60  # that surely fit across a page
_SHRUNK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{% needs graphicx"
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "\n": " ",
        "\r": " ",
        "−": "$-$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "ρ": r"$\rho$",
        "σ": r"$\sigma$",
    }
)


def in_words(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with the display names of methods and metrics in place of their ids."""

    def method(cell: object) -> str:
        name, comma, remark = str(cell).partition(", ")
        return method_name(name) + comma + remark

    def metric(cell: object) -> object:
        return metric_name(cell) if isinstance(cell, str) and is_metric(cell) else cell

    writers = dict.fromkeys(_METHOD_COLUMNS, method) | {"metric": metric}
    columns = {
        name: table[name].map(write, na_action="ignore")
        for name, write in writers.items()
        if name in table
    }
    return table.assign(**columns).rename(columns=metric)


def to_csv(table: pd.DataFrame) -> str:
    """Write CSV, with an apostrophe before any text that a spreadsheet would run as a formula."""
    return str(table.map(inert).rename(columns=inert).to_csv(index=False, lineterminator="\n"))


def to_latex(table: pd.DataFrame, caption: str = "") -> str:
    """Write a booktabs table, which shrinks to the page. With a `caption`, it is a float."""
    numeric = pd.api.types.is_numeric_dtype
    alignment = "".join("r" if numeric(dtype) else "l" for dtype in table.dtypes)
    header, *rows = (
        " & ".join(map(latex_text, row)) + r" \\"
        for row in [table.columns, *table.itertuples(index=False)]
    )
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", header, r"\midrule", *rows]
    lines += [r"\bottomrule", r"\end{tabular}"]
    if _letters_across(table) > _MOST_LETTERS:
        lines = [_SHRUNK, *lines, "}"]
    if caption:
        title = rf"\caption{{{latex_text(caption)}}}"
        lines = [r"\begin{table}", r"\centering", title, *lines, r"\end{table}"]
    return "\n".join(lines) + "\n"


def _letters_across(table: pd.DataFrame) -> int:
    columns = ([name, *cells] for name, cells in table.items())
    return sum(max(len(latex_text(cell)) for cell in column) + 2 for column in columns)


def latex_text(value: object) -> str:
    """Write one cell for LaTeX: text escaped, floats to three decimals, and "--" if missing."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "--"
    return f"{value:.3f}" if isinstance(value, float) else str(value).translate(_LATEX)
