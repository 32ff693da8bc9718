"""PsyDyBench results beyond a run's own summary: a scored file, the other scoring, the ratings."""

from dataclasses import dataclass, replace

import pandas as pd

from ...workspace.results import Results
from ...workspace.workspace import Workspace
from .frames import population_of, raters_of, scored_units
from .rating_files import Source, check_ratings, summarise_file
from .results import DynamicsSummary, PersonaUnit
from .spec import DynamicsSpec
from .summary import summarise

DynamicsResults = Results[DynamicsSpec, DynamicsSummary]


@dataclass(frozen=True, kw_only=True)
class FileResults(DynamicsResults):
    """The scores of ratings that were made elsewhere. They have no run and no units."""

    ratings: Source
    population: Source | None
    indicators: Source | None

    @property
    def name(self) -> str:
        """The file's name, which is also its rater's."""
        return self.summary.raters[0].name

    @property
    def about(self) -> str:
        """One line that names the file."""
        return f"PsyDyBench · ratings from the file “{self.name}”"


def file_results(
    workspace: Workspace,
    ratings: Source,
    population: Source | None = None,
    indicators: Source | None = None,
    *,
    scoring: str = "corrected",
    name: str = "",
) -> FileResults:
    """Score a table of ratings as `score_ratings` does, so that it can be drawn like a run."""
    summary = summarise_file(ratings, population, indicators, scoring=scoring, name=name)
    return FileResults(
        workspace,
        DynamicsSpec.model_validate({"scoring": scoring}),
        summary,
        stored_units={},
        engines=(),
        ratings=ratings,
        population=population,
        indicators=indicators,
    )


def rescored(results: DynamicsResults, scoring: str) -> DynamicsResults:
    """Give the same ratings under this scoring, `corrected` or `published`."""
    if scoring == results.spec.scoring:
        return results

    def score_again() -> DynamicsResults:
        if isinstance(results, FileResults):
            tables = (results.ratings, results.population, results.indicators)
            return file_results(results.workspace, *tables, scoring=scoring, name=results.name)
        spec = results.spec.model_copy(update={"scoring": scoring})
        return replace(results, spec=spec, summary=summarise(spec, _units(results)))

    return results.cached(("scoring", scoring), score_again)


def ratings_by_rater(results: DynamicsResults) -> dict[str, pd.DataFrame]:
    """Give each rater's table of ratings, by the rater's name."""

    def collect() -> dict[str, pd.DataFrame]:
        if isinstance(results, FileResults):
            return {results.name: check_ratings(results.ratings, [])}
        units = scored_units(_units(results))
        raters = raters_of(results.spec, units, population_of(units))
        return {rater.name: rater.ratings for rater in raters}

    return results.cached("ratings", collect)


def _units(results: DynamicsResults) -> list[PersonaUnit]:
    return list(results.units(PersonaUnit).values())
