"""What has been run? Progress, cost, resuming, export and import."""

import pandas as pd
import streamlit as st

from components.common.launch import watch
from components.common.tables import table
from components.common.text import header, lead, section
from components.common.transfer import run_upload
from components.runs.details import run_details, started
from components.shell import address, choices
from components.shell.router import route
from core.domain.wording import count
from core.runs.wording import cost_text
from core.workspace import Run
from core.workspace.storage.spending import Spending, total_spending

# In pixels, for a window 1280 wide. Streamlit wraps a cell's text only in rows taller than 4rem.
_WIDTHS = {"Id": 85, "Status": 115, "Cost": 70, "Dataset": 115, "Engine": 150, "Started": 120}
_TITLE_WIDTH = 285
_LETTER_WIDTH = 5.7
_WRAPPING_ROW = 66


def render() -> None:
    """Draw the Runs page."""
    chosen = choices.current()
    space = chosen.workspace
    runs = space.runs.list()
    header(
        "What has been run?", "A run goes on when its tab is closed, and can be resumed if cut off."
    )
    lead(_summary(runs, total_spending(space.db)))
    for run in runs:
        if run.active:
            watch(run.id)
    if runs:
        ids = [run.id for run in runs]
        shown = address.read("show", ids, chosen.run.id if chosen.run else ids[0])
        _list(runs, shown)
        run_details(space, space.runs.get(shown))
    else:
        with st.container(horizontal=True):
            choices.link("evaluate", "Compare the methods", icon=":material/leaderboard:")
            choices.link("bias", "Test for bias", icon=":material/balance:")
            choices.link("dynamics", "Measure variation over time", icon=":material/ssid_chart:")
    if not space.demo:
        section("Import a colleague's run", "It can then be browsed in every page, with no key.")
        run_upload()


def _summary(runs: list[Run], spent: Spending) -> str:
    if not runs and spent.calls:
        return f"This workspace holds no runs. {_spending(spent)}"
    if not runs:
        return "Nothing has been run yet. Each of these starts with one click, and needs no key."
    states = {
        "still going": sum(run.active and not run.waiting for run in runs),
        "waiting for a batch": sum(bool(run.waiting) for run in runs),
        "finished": sum(run.status == "finished" for run in runs),
        "stopped and ready to resume": sum(run.resumable and not run.waiting for run in runs),
    }
    text = ", ".join(f"{number} {state}" for state, number in states.items() if number)
    text = f"This workspace holds {count(len(runs), 'run')}: {text}."
    return f"{text} {_spending(spent)}"


def _spending(spent: Spending) -> str:
    if not spent.calls:
        return "Nothing has been spent on language models here."
    calls = count(spent.calls, "model call")
    if spent.unpriced == spent.calls:
        return f"It has made {calls}, at an unknown price."
    unknown = " plus those with no known price" if spent.unpriced else ""
    return f"It has made {calls}, costing {cost_text(spent.cost)}{unknown}."


def _status(run: Run) -> str:
    if run.waiting:
        return f"waiting, round {run.waiting.round}"
    return run.status if run.status == "finished" else f"{run.status}, {run.progress:.0%}"


def _list(runs: list[Run], shown: str) -> None:
    key = f"runs-{runs[0].id}-{len(runs)}"

    def show() -> None:
        for row, _ in st.session_state[key].selection.cells:
            st.query_params["show"] = runs[row].id

    rows = [
        {
            "Id": f"▸ {run.id}" if run.id == shown else run.id,
            "Run": run.title,
            "Status": _status(run),
            "Cost": cost_text(run.usage["cost"]).removeprefix("cost "),
            "Dataset": run.dataset_name or None,
            "Engine": ", ".join(run.engines),
            "Started": started(run),
        }
        for run in runs
    ]
    frame = pd.DataFrame(rows)
    # A column with one value for all runs is hidden to widen the titles. Downloads keep it.
    same = [name for name in ("Cost", "Engine") if len(rows) > 1 and frame[name].nunique() == 1]
    title_width = _TITLE_WIDTH + sum(_WIDTHS[name] for name in same)
    wraps = _LETTER_WIDTH * max(len(run.title) for run in runs) > title_width
    height = _WRAPPING_ROW if wraps else 35
    widths = _WIDTHS | {"Run": title_width}
    table(
        frame,
        "runs",
        key=key,
        height=height * min(len(rows), 5 if wraps else 8) + 38,
        row_height=height,
        column_order=[name for name in frame if name not in same],
        column_config={name: st.column_config.TextColumn(width=w) for name, w in widths.items()},
        on_select=show,
        selection_mode="single-cell",
    )


if __name__ == "__main__":
    route()
