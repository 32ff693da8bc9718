"""The map of users beside each segment's score, and one segment in detail."""

import streamlit as st
from plotly.graph_objects import Figure

from core.domain import method_name
from core.domain.wording import count
from core.experiments.evaluation.spec import EvaluationSpec
from core.experiments.segments.figures import scores_figure, user_map
from core.experiments.segments.results import Mark, Segment, SegmentsSummary
from core.experiments.segments.stored import as_cohort, groupable_methods
from core.experiments.segments.tables import members_table, segments_table
from core.experiments.segments.verdict import score_note, source_note, stability_note

from ..common.charts import show
from ..common.launch import launch
from ..common.tables import table
from ..common.text import lead, plain, rows_html, section, tag
from ..shell import address, choices
from ..shell.choices import Choices
from .runs import Shown


def overview(chosen: Choices, shown: Shown) -> None:
    summary = shown.summary
    lead(summary.verdict)
    if not summary.segments:
        return
    left, right = st.columns([6, 5], gap="medium")
    with left:
        _map(shown)
    with right:
        if summary.test:
            show(_figure(summary, _version(shown), "scores"), "segment-scores")
        else:
            sizes = ((s.name, tag(count(len(s.users), "user"))) for s in summary.segments)
            st.html(rows_html(sizes))
        st.caption(plain(score_note(summary)))
    st.caption(plain(f"{source_note(summary)} {stability_note(summary)}"))
    known = {segment.id: segment for segment in summary.segments}
    picked = address.read("segment", list(known))
    st.pills(
        "Segment",
        list(known),
        format_func=lambda key: plain(known[key].name),
        required=True,
        label_visibility="collapsed",
        **address.bound("segment", picked, among=list(known)),
    )
    _portrait(chosen, shown, known[picked])
    panel = st.expander("All segments and users", key="segment-tables", on_change="rerun")
    if panel.open:
        with panel:
            table(segments_table(summary), "segments")
            table(members_table(summary), "segment-members")


def _version(shown: Shown) -> tuple[object, ...]:
    return shown.run.id, shown.run.revision, shown.summary.method


@st.cache_resource(max_entries=12, show_spinner=False)
def _figure(_summary: SegmentsSummary, version: object, name: str) -> Figure:
    if name == "scores":
        return scores_figure(_summary)
    return user_map(_summary, by_score=name == "score")


def _map(shown: Shown) -> None:
    place, colour = st.container(), "segment"
    with st.container(horizontal=True, vertical_alignment="center"):
        if shown.summary.test:
            colour = address.view_switch("colour", ["segment", "score"], "By {}".format)
        if len(methods := groupable_methods(shown.run)) > 1:
            st.selectbox(
                "Profiles",
                methods,
                format_func=method_name,
                label_visibility="collapsed",
                **address.bound("method", shown.summary.method, ["segment"], methods),
            )
        st.caption("Alike users lie together. Click one to open them.")
    with place:
        figure = _figure(shown.summary, _version(shown), colour)
        event = show(figure, "user-map", on_select="rerun", selection_mode="points")
    for point in event.selection.points:
        choices.go("users", user=point["customdata"][0], run=shown.run.id)


def _portrait(chosen: Choices, shown: Shown, segment: Segment) -> None:
    facts = [f"{count(len(segment.users), 'user')}"]
    facts += [f"their agents find {segment.score}"] if segment.score else []
    if segment.stability is not None:
        facts.append(f"stability {segment.stability:.2f}")
    section(segment.name, " · ".join(facts))
    tastes, items, typical = st.columns(3, gap="medium")
    with tastes:
        _marks("Tastes that set them apart", segment.marks)
    with items:
        _marks("Items that set them apart", segment.items)
    with typical:
        user = segment.users[0]
        st.markdown("**A typical member**")
        st.html(rows_html((text, "") for text in segment.example))
        label = plain(f"Open user {user}")
        choices.link("users", label, icon=":material/person:", user=user, run=shown.run.id)
    cohort = as_cohort(shown.run, shown.summary, segment)
    spec = EvaluationSpec(
        cohort=cohort,
        engines=(chosen.engine,),
        profile_engine=None if chosen.profile_engine == chosen.engine else chosen.profile_engine,
        profile=chosen.settings,
        seed=chosen.settings.seed,
    )
    if run := launch("Evaluate this segment", spec, chosen.dataset, key="segment", primary=False):
        choices.go("evaluate", run=run.id)
    st.caption(plain(f"In any run, choose it under “Drawn from”, or add --cohort {cohort}"))


def _marks(title: str, marks: tuple[Mark, ...]) -> None:
    st.markdown(f"**{title}**")
    shares = (tag(f"{m.inside:.0%} vs {m.outside:.0%}", "info") for m in marks)
    st.html(rows_html(zip((mark.label for mark in marks), shares, strict=True)))
    st.caption("The share of members, and of the other users." if marks else "None stands out.")
