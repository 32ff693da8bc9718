"""What kinds of user are there, and which do the agents get right?"""

from components.audit.history import last_review
from components.audit.runs import audit_to_show
from components.common.text import header
from components.runs.view import open_run, show_results
from components.segments import traits
from components.segments.new_item import concept_view
from components.segments.overview import open_segments, show_segments
from components.shell import address, choices, tour
from components.shell.choices import Choices
from components.shell.router import route
from core.domain.engines import engine_label

_VIEWS = {"map": "Segments", "new-item": "A new item", "traits": "Common traits"}


def render() -> None:
    """Draw the page. Each of its tabs shows another kind of run."""
    chosen = choices.current()
    view = address.view_switch("view", list(_VIEWS), _VIEWS.__getitem__)
    if view == "map":
        if results := open_segments(chosen):
            show_segments(chosen, results)
        tour.next_stop("segments")
    elif view == "new-item":
        if results := open_run(chosen, concept_view(chosen)):
            show_results(results)
    else:
        _common_traits(chosen)


def _common_traits(chosen: Choices) -> None:
    engine = engine_label(chosen.profiler().engine.name)
    header("Which traits are common?", f"{chosen.dataset.name} · {engine}")
    if audit := audit_to_show(chosen):
        traits.overview(audit)
        last_review(audit)
    label = "These come from an audit: open it, or audit more users"
    choices.link("audit", label, icon=":material/fact_check:")


if __name__ == "__main__":
    route()
