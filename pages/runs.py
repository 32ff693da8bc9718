"""What has been run? Progress, cost, resuming, export and import."""

import pandas as pd
import streamlit as st

from components.common.launch import watch
from components.common.tables import table
from components.common.text import count, header, lead, section
from components.common.transfer import run_upload
from components.runs.details import run_details, started
from components.shell import address, choices
from components.shell.router import route
from core.runs.wording import cost_text
from core.workspace import Run


def render() -> None:
    chosen = choices.current()
    space = chosen.workspace
    runs = space.runs.list()
    header(
        "What has been run?", "A run goes on when its tab is closed, and can be resumed if cut off."
    )
    lead(_summary(runs))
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


def _summary(runs: list[Run]) -> str:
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
    own = [run.usage for run in runs if run.usage["calls"] and not run.imported]
    if not own:
        return f"{text} Nothing has been spent on language models here."
    known = [usage["cost"] for usage in own if usage["cost"] is not None]
    spent = f"costing {cost_text(sum(known))}" if known else "at an unknown price"
    unknown = " plus those with no known price" if 0 < len(known) < len(own) else ""
    calls = count(sum(usage["calls"] for usage in own), "model call")
    return f"{text} That took {calls}, {spent}{unknown}."


def _list(runs: list[Run], shown: str) -> None:
    key = f"runs-{runs[0].id}-{len(runs)}"

    def show() -> None:
        for row, _ in st.session_state[key].selection.cells:
            st.query_params["show"] = runs[row].id

    rows = [
        {
            "Id": f"▸ {run.id}" if run.id == shown else run.id,
            "Run": run.title,
            "Status": run.status
            if run.status == "finished"
            else f"{run.status}, {run.progress:.0%}",
            "Cost": cost_text(run.usage["cost"]).removeprefix("cost "),
            "Dataset": run.dataset_name or None,
            "Engine": ", ".join(run.engines),
            "Started": started(run),
        }
        for run in runs
    ]
    table(
        pd.DataFrame(rows),
        "runs",
        key=key,
        height=min(320, 35 * len(rows) + 38),
        column_config={"Run": st.column_config.TextColumn(width=290)},
        on_select=show,
        selection_mode="single-cell",
    )


if __name__ == "__main__":
    route()
