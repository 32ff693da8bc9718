"""The forms and presets that start an evaluation or a study."""

from collections.abc import Sequence

import streamlit as st

from core.domain import EngineSpec, Json, method_name
from core.experiments.evaluation.spec import PAPER_METHODS, EvaluationSpec
from core.experiments.studies.designs import STUDIES
from core.recommenders.references import FREE_REFERENCES
from core.runs.scoring.design import DEFAULT_METHODS
from core.tasks import FAIR, PAPER, usual_negatives

from ..runs.form import RunForm, preset, remembered
from ..runs.view import RunView
from ..shell import address
from ..shell.choices import Choices

_PREVIEW = {"users": 8, "runs": 3}


def evaluation_view(chosen: Choices) -> RunView:
    """Offer a quick run and the paper's protocol. Both are smaller on a paid engine."""
    methods = address.read_many("methods", _methods(chosen), DEFAULT_METHODS)
    values: Json = {
        "methods": tuple(methods),
        "users": 5 if _is_paid(chosen) else 20,
        "negatives": usual_negatives(chosen.dataset),
    }
    quick_run = "Quick run:"
    if "methods" in st.query_params:
        quick_run += f" {', '.join(map(method_name, methods))},"
    paper = _papers_protocol(chosen)
    return RunView(
        form=RunForm(
            "evaluate",
            values,
            methods=_methods(chosen),
            more_inputs=lambda: _visible_fields(chosen),
            build=_evaluation,
        ),
        presets={
            f"{quick_run} {values['users']} users": preset(chosen, "evaluate", **values),
            f"Paper's protocol: {len(paper.methods)} methods, {paper.users} users": paper,
        },
        preview=preset(chosen, "evaluate", **values | _PREVIEW),
        clears=("metric", "method", "other", "test"),
    )


def one_person_view(chosen: Choices, question: str) -> RunView:
    """Offer the one evaluation that a single history allows, which is of its ratings."""
    values: Json = {
        "methods": ("none", "agent4rec", "apg"),
        "negatives": usual_negatives(chosen.dataset),
    }
    spec = preset(chosen, "evaluate", **values)
    hidden = ("users", "negatives", "fair_test", "cohort", "ndcg", "tasks")
    return RunView(
        form=RunForm("evaluate", values, hidden, _methods(chosen)),
        presets={f"Run on {chosen.engine.name}": spec},
        preview=spec,
        question=question,
    )


def study_view(chosen: Choices, name: str) -> RunView:
    """Offer one study. Its form leaves out what the study varies itself."""
    study = STUDIES[name]
    values: Json = {
        "study": name,
        "methods": study.methods,
        "users": 10 if _is_paid(chosen) else 60,
        "negatives": usual_negatives(chosen.dataset),
    }
    if study.across_engines:
        values["engines"] = (EngineSpec(), chosen.engine)
    hidden = ["fair_test", *study.fixed]
    if "runs" in study.fixed:
        hidden.append("rebuild")
    return RunView(
        form=RunForm(
            "study",
            values,
            hidden,
            _methods(chosen),
            more_inputs=lambda: {} if "fields" in study.fixed else _visible_fields(chosen),
            name=name,
        ),
        presets={f"Run this study: {values['users']} users": preset(chosen, "study", **values)},
        preview=preset(chosen, "study", **values | _PREVIEW),
        includes=lambda run: run.spec["study"] == name,
        question=study.question,
    )


def _is_paid(chosen: Choices) -> bool:
    return chosen.engine.paid or chosen.profile_engine.paid


def _methods(chosen: Choices) -> Sequence[str]:
    """List the methods to choose from. The free references take part anyway."""
    return [name for name in chosen.context().method_names() if name not in FREE_REFERENCES]


def _papers_protocol(chosen: Choices) -> EvaluationSpec:
    """It has no standouts. On a paid engine it has the released code's 20 users and probing."""
    values: Json = {"methods": PAPER_METHODS, "users": 200, "runs": 5, "negatives": PAPER}
    settings: Json = {"standouts": 0}
    if _is_paid(chosen):
        values["users"] = 20
        settings["probing"] = "single"
    values["profile"] = chosen.settings.model_copy(update=settings)
    spec: EvaluationSpec = preset(chosen, "evaluate", **values)
    return spec


def _visible_fields(chosen: Choices) -> Json:
    fields = st.multiselect(
        "Fields that the agent sees",
        chosen.dataset.fields,
        placeholder="Content; for rating, also its mean",
        **remembered(f"fields-{chosen.dataset.name}"),
    )
    return {"profile": chosen.settings.model_copy(update={"fields": tuple(fields) or None})}


def _evaluation(values: Json) -> EvaluationSpec:
    """With "Both tests" on, the test beside the fair one is the paper's."""
    if values["fair_test"] and values["negatives"] == FAIR:
        values = values | {"negatives": PAPER}
    return EvaluationSpec.model_validate(values)
