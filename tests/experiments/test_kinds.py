"""A new experiment is one package and one line. This module stands in for the package."""

import sys
from typing import Literal

import pandas as pd
import pytest
from pydantic import Field
from streamlit.testing.v1 import AppTest

from core.charts.sections import Section, Table
from core.domain import Result
from core.reports.stored import run_report
from core.runs.executor import run_in_memory
from core.runs.kinds import KINDS, RunKind
from core.runs.spec import RunSpec


class SquareSpec(RunSpec):
    kind: Literal["square"] = "square"
    last: int = Field(default=3, ge=1, title="Last", description="The last number to square.")


class SquareUnit(Result):
    square: int


class SquareSummary(Result):
    verdict: str
    squares: list[int]


class SquareJob:
    """Each unit becomes known only when the one before it is done."""

    unit_model, title, engines = SquareUnit, "Squares", ()

    def __init__(self, spec, context):
        self.last = spec.last

    def units(self, done):
        return [str(number) for number in range(1, min(len(done) + 1, self.last) + 1)]

    def work(self, unit):
        return SquareUnit(square=int(unit) ** 2)

    def summarise(self, done):
        squares = [unit.square for unit in done.values()]
        return SquareSummary(verdict=f"They add up to {sum(squares)}.", squares=squares)

    def workloads(self, done):
        return []


def sections(results):
    squares = Table("squares", lambda: pd.DataFrame({"Square": results.summary.squares}))
    return [Section("Each square", [squares])]


KIND = RunKind(
    package="core.experiments.squares",
    purpose="Square the first numbers.",
    question="What do the squares add up to?",
    spec="spec:SquareSpec",
    job="job:SquareJob",
    summary="results:SquareSummary",
    sections="sections:sections",
)


@pytest.fixture
def listed(monkeypatch):
    this = type(sys)("squares")
    vars(this).update({name: value for name, value in globals().items() if name[0] != "_"})
    for part in ("", ".spec", ".job", ".results", ".sections"):
        monkeypatch.setitem(sys.modules, f"core.experiments.squares{part}", this)
    monkeypatch.setitem(KINDS, "square", "squares")


def test_a_listed_kind_has_a_command_and_a_report(listed, workspace, cli):
    printed = cli("square", "--last", 2).out
    [run] = workspace.runs.list()
    assert run.command == "traitscope square --last 2"
    for text in (printed, cli("runs", "show", run.id).out, run_report(workspace, run.id)):
        assert "They add up to 5." in text
        assert "Square" in text.replace("Squares", "")


def standard_page():
    from components.runs.view import run_page
    from components.shell import choices

    run_page(choices.read(), "square")


def test_a_listed_kind_has_a_page_with_a_form(listed, workspace, monkeypatch):
    monkeypatch.setattr(type(workspace), "resume_in_background", type(workspace).resume)
    app = AppTest.from_function(standard_page, default_timeout=60)
    app.query_params["dataset"] = "planted"
    app.run().number_input[0].set_value(4).run()
    app.button(key="start-square").click().run()
    assert app.dataframe[0].value["Square"].tolist() == [1, 4, 9, 16]


def test_a_job_in_memory_does_the_units_that_depend_on_others():
    units, summary = run_in_memory(SquareJob(SquareSpec(), None))
    assert list(units) == ["1", "2", "3"]
    assert summary.squares == [1, 4, 9]
