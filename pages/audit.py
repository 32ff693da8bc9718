"""Are these profiles right? A queue of flagged traits to accept, reject or rewrite."""

import streamlit as st

from components.audit.history import history, last_review
from components.audit.queue import queue
from components.audit.runs import audit_to_show, new_audit
from components.common.charts import show
from components.common.glossary import terms
from components.common.text import header, lead, plain
from components.common.transfer import run_downloads
from components.shell import address, choices
from components.shell.router import route
from core.domain import method_name
from core.domain.engines import engine_label
from core.experiments.audit.figures import flag_rates
from core.experiments.audit.queue import ReviewQueue
from core.experiments.audit.verdict import notes
from core.profiles import AUDITED

_VIEWS = {"queue": "Queue", "reviews": "Reviews"}


def render() -> None:
    chosen = choices.current()
    if st.query_params.get("view") == "cohort":  # its released address
        choices.redirect("segments", view="traits")
    engine = chosen.profiler().engine.name
    header("Are these profiles right?", f"{chosen.dataset.name} · {engine_label(engine)}")
    if audit := audit_to_show(chosen):
        view = address.view_switch("view", list(_VIEWS), _VIEWS.__getitem__)
        {"queue": _findings, "reviews": history}[view](audit)
        last_review(audit)
        terms("pass", "counterfactual", "probe", "influence", "95% interval")
        if said := notes(audit.summary):
            st.caption(plain(" ".join(said)))
        run_downloads(audit.run)
    new_audit(chosen, opened=audit is None and chosen.profile_engine.paid)


def _findings(audit: ReviewQueue) -> None:
    flagged = len(audit.summary.flagged)
    done = flagged - len(audit.waiting)
    method = audit.spec.method
    whose = "" if method in ("apg", AUDITED) else f"The profiles of “{method_name(method)}”. "
    reviewed = f" You have reviewed {done:,} of {flagged:,}." if done else ""
    lead(whose + audit.summary.verdict + reviewed)
    if audit.summary.results:
        show(flag_rates(audit.summary.results), "flag-rates")
    if audit.summary.traits:
        queue(audit)


if __name__ == "__main__":
    route()
