"""A run's rows as tables for people to read."""

from collections.abc import Sequence

import pandas as pd

from ...domain import Json
from ...recommenders.references import REFERENCE_ENGINE
from .verdict import several_engines

PAPER_TABLES = {
    "Table 1: discrimination": ("overlap@1:10", "overlap@3:10", "overlap@5:10"),
    "Table 2: ranking": ("ndcg@5", "ndcg@10", "hr@3"),
    "Table 3: rating": ("rmse", "jsd", "js_distance"),
}


def score_table(rows: Sequence[Json], *, narrow: bool = False) -> pd.DataFrame:
    """Means with their intervals: a row for each method, and a column for each metric.

    A study's conditions get a row each. `narrow` leaves the engine out where there is only one.
    """
    named = ["method", "engine", "condition"]
    if narrow and not several_engines(rows):
        named.remove("engine")
    if all(row.get("condition", row["engine"]) == row["engine"] for row in rows):
        named.remove("condition")
    groups: dict[tuple[str, ...], list[Json]] = {}
    for row in rows:
        groups.setdefault(tuple(row.get(name, "") for name in named), []).append(row)
    methods = list(dict.fromkeys(row["method"] for row in rows))
    unusable = any(row["invalid"] for row in rows)
    metrics = list(dict.fromkeys(row["metric"] for row in rows))
    lines = []
    for names, group in sorted(groups.items(), key=lambda pair: methods.index(pair[0][0])):
        line: Json = dict(zip(named, names, strict=True)) | dict.fromkeys(metrics, "–")
        line |= {row["metric"]: interval_text(row) for row in group}
        line["users"] = _each([f"{row['users']:,}" for row in group])
        if unusable:
            line["invalid"] = _each([f"{row['invalid']:,}" for row in group])
        lines.append(line)
        if any(row["invalid"] and "valid_mean" in row for row in group):
            valid = {row["metric"]: _number(row["valid_mean"]) for row in group}
            blank = {"method": f"{names[0]}, valid only", "users": "", "invalid": ""}
            lines.append(line | valid | blank)
    return pd.DataFrame(lines)


def paper_tables(results: Sequence[Json]) -> dict[str, pd.DataFrame]:
    """Those of the paper's Tables 1 to 3 that the results cover, by title."""
    wanted = {title: [r for r in results if r["metric"] in m] for title, m in PAPER_TABLES.items()}
    return {title: score_table(rows) for title, rows in wanted.items() if rows}


def priors_table(results: Sequence[Json]) -> pd.DataFrame:
    """The paper's Table 5: a row for each set of fields, a column for each metric and sampler."""
    rows = {}
    for row in results:
        fields, _, sampler = row["condition"].partition("/")
        fields = "any" if row["engine"] == REFERENCE_ENGINE else fields
        metric = f"{row['metric']} {sampler}"
        rows[row["engine"], row["method"], fields, metric] = row | {
            "condition": fields,
            "metric": metric,
        }
    return score_table(list(rows.values())).rename(columns={"condition": "fields"})


def pair_table(pairs: Sequence[Json]) -> pd.DataFrame:
    """Paired tests: which is ahead, by how much, and whether that is real."""
    several = several_engines([*pairs, *map(_other, pairs)])
    lines = [
        {
            "metric": pair["metric"],
            **({"condition": pair["condition"]} if "condition" in pair else {}),
            "ahead": pair["method"],
            "engine": pair["engine"],
            "behind": pair["other"],
            **({"its engine": pair["other_engine"]} if several else {}),
            **_tested(pair),
            "verdict": "real" if pair["real"] else "can't be told apart",
            "users needed": pair["needed"],
        }
        for pair in pairs
    ]
    return pd.DataFrame(lines).astype({"users needed": "Int64"} if lines else {})


def finding_table(findings: Sequence[Json]) -> pd.DataFrame:
    """A study's tested effects."""
    lines = [
        {name: row[name] for name in ("method", "engine", "condition", "effect") if name in row}
        | _tested(row)
        | {"verdict": "flagged" if row["flagged"] else "real" if row["real"] else "not shown"}
        for row in findings
    ]
    return pd.DataFrame(lines)


def run_gap_table(gaps: Sequence[Json]) -> pd.DataFrame:
    """Two runs' scores for each method, and the test of the first minus the second."""
    lines = [
        {name: row[name] for name in ("metric", "method", "engine")}
        | {"this run": _number(row["mean"]), "other engine": row["other_engine"]}
        | {"other run": _number(row["other_mean"]), **_tested(row)}
        | {"test": "paired" if row["paired"] else "unpaired"}
        | {"verdict": "real" if row["real"] else "can't be told apart"}
        for row in gaps
    ]
    return pd.DataFrame(lines)


def interval_text(row: Json) -> str:
    if row["low"] is None or row["high"] is None:
        return _number(row["mean"])
    return f"{_number(row['mean'])} [{_number(row['low'])}, {_number(row['high'])}]"


def _tested(row: Json) -> Json:
    p = "< 0.001" if row["p"] < 0.001 else f"{row['p']:.3f}"
    return {"gap": interval_text(row | {"mean": row["gap"]}), "p (Holm)": p, "users": row["users"]}


def _other(pair: Json) -> Json:
    return {"method": pair["other"], "engine": pair["other_engine"]}


def _number(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 3) + 0.0:.3f}".replace("-", "−")


def _each(texts: Sequence[str]) -> str:
    """One value for each metric, or just one where they agree."""
    return texts[0] if len(set(texts)) == 1 else " / ".join(texts)
