"""Which method is best, and is the gap real? Scores with intervals, against the references."""

from collections.abc import Callable
from functools import partial

from components.common.glossary import method_key
from components.common.text import header, lead
from components.evaluate.opening import score_clicks
from components.evaluate.paper import paper_download
from components.evaluate.starting import evaluation_view, one_person_view
from components.evaluate.two_runs import two_runs
from components.runs.view import open_run, show_results
from components.shell import choices
from components.shell.router import route
from core.workspace.results import Results

_ONE_PERSON = "How well does the agent predict this person's ratings?"


def render() -> None:
    """Draw the page. One person's history can be scored only on its ratings."""
    chosen = choices.current()
    if not chosen.dataset.one_person:
        results = open_run(chosen, evaluation_view(chosen))
    elif chosen.dataset.scale:
        results = open_run(chosen, one_person_view(chosen, _ONE_PERSON))
    else:
        _nothing_to_score(chosen)
        return
    if results:
        slots: dict[str, Callable[..., None]] = {
            "method-key": lambda: method_key(row.method for row in results.summary.results),
            "each-rating": partial(_link_to_ratings, results),
            "paper-table": partial(paper_download, results),
            "two-runs": two_runs,
        }
        show_results(results, score_clicks(results), slots)


def _nothing_to_score(chosen: choices.Choices) -> None:
    header(_ONE_PERSON, chosen.dataset.name)
    lead(
        "Nothing here can be scored. Rating needs ratings, and picking and "
        "ranking need items that the person passed over. This history has neither."
    )
    choices.link("decisions", "Try the what-if", icon=":material/edit:", task="ranking")


def _link_to_ratings(results: Results) -> None:
    run_id = results.run.id if results.run else None
    icon = ":material/conversion_path:"
    choices.link("decisions", "See each rating", icon=icon, task="rating", run=run_id)


if __name__ == "__main__":
    route()
