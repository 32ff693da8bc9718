"""Choosing what the Dynamics page shows: a PsyDyBench run, the example or a file, and a rater."""

from functools import partial
from pathlib import Path

import streamlit as st

from core.domain import Json
from core.experiments.psydybench.raters.prompted import rating_prompt
from core.experiments.psydybench.results import Scorecard
from core.experiments.psydybench.scoring.scorecard import SCORINGS
from core.experiments.psydybench.shown import DynamicsResults, rescored
from core.experiments.psydybench.spec import DynamicsSpec, prompt_variants
from core.workspace import Workspace
from core.workspace.results import preview_results

from ..common.text import plain
from ..runs.form import RunForm, remembered
from ..runs.view import RunView, Unstored, open_run
from ..shell import address
from ..shell.choices import Choices
from .upload import UPLOAD, earlier_uploads, upload_button, uploaded

EXAMPLE = "example"
_EXAMPLE_SPEC = DynamicsSpec(cultures=True)
_WITHIN_A_RESULT = ("rater", "scoring", "state", "persona", "day")


def open_benchmark(chosen: Choices) -> DynamicsResults | None:
    """Draw the run view, and return the open results under the chosen scoring."""
    label = "Example: 300 × 6, six cultures · embedded · not stored"
    unstored = {EXAMPLE: Unstored(label, partial(example, chosen.workspace))}
    if file := uploaded(chosen.workspace):
        unstored[UPLOAD] = Unstored(f"Uploaded file: {file.name}", lambda: file)
    unstored |= earlier_uploads(chosen.workspace)
    view = RunView(
        RunForm("dynamics", hidden=("prompt", "template"), inputs=_prompt_editor),
        parameter="result",
        clears=_WITHIN_A_RESULT,
        unstored=unstored,
        controls=_controls,
    )
    return open_run(chosen, view)


def chosen_rater(results: DynamicsResults) -> Scorecard:
    """Give the scorecard of the rater that the address names, or else the first."""
    cards = {card.name: card for card in results.summary.raters}
    return cards[address.read("rater", list(cards))]


def switch_to(result: str, **params: str) -> None:
    """Open another result, by its name in the address."""
    for name in _WITHIN_A_RESULT:
        st.query_params.pop(name, None)
    st.query_params.update(result=result, **params)
    st.rerun()


def example(space: Workspace) -> DynamicsResults:
    """Do a free run on the spot, so that the page has something to show before any other."""
    return _example(space, space.home)


@st.cache_resource(max_entries=2, show_spinner="Seeding 300 personas, then rating their days")
def _example(_space: Workspace, home: Path) -> DynamicsResults:
    return preview_results(_space, _EXAMPLE_SPEC, None)


def _controls(results: DynamicsResults) -> DynamicsResults:
    """Draw the pickers of the rater and the scoring, and the button that scores a file."""
    if results.summary.raters:
        labels = {card.name: f"Rater: {card.label}" for card in results.summary.raters}
        st.selectbox(
            "Rater",
            list(labels),
            format_func=labels.__getitem__,
            label_visibility="collapsed",
            width=210,
            **address.bound("rater", chosen_rater(results).name, among=list(labels)),
        )
        scoring = address.read("scoring", SCORINGS, results.spec.scoring)
        st.selectbox(
            "Scoring",
            SCORINGS,
            format_func=lambda name: f"{name.capitalize()} scoring",
            label_visibility="collapsed",
            width=180,
            **address.bound("scoring", scoring),
        )
        results = rescored(results, scoring)
    if key := upload_button(results.workspace):
        switch_to(UPLOAD, file=key)
    return results


def _prompt_editor() -> Json:
    """Draw the choice of rating prompt, and return the variant's name or the edited text."""
    variants = prompt_variants()
    name = st.selectbox(
        "Rating prompt",
        list(variants),
        format_func=lambda variant: f"{variant}: {variants[variant]}",
        help="The embedded rater reads no prompt: a variant sets how far its ratings swing.",
        **remembered("dynamics-prompt"),
    )
    shipped = rating_prompt(name)
    with st.expander("Edit the prompt, for a language model"):
        text = st.text_area(
            "The prompt",
            shipped,
            height=290,
            help=plain(
                "{persona}, {day}, {narrative} and {scales} are filled in. A line of three hyphens "
                "divides the system message from the user's. Clear the box to drop your edits."
            ),
            **remembered(f"dynamics-prompt-{name}"),
        )
    if text.strip() in ("", shipped.strip()):
        return {"prompt": name}
    return {"template": text}
