"""The form of a concept test, in which new items are typed or uploaded."""

from functools import partial

import streamlit as st

from core.datasets import Dataset
from core.datasets.tables.reader import read
from core.domain import CONTENT_FIELDS, Json, Unavailable
from core.domain.wording import count
from core.experiments.concept.catalogued import remarks
from core.experiments.concept.item_file import NEW_ITEMS, item_table, items_in
from core.experiments.concept.rivals import TASK
from core.experiments.concept.spec import ConceptSpec, NewItem
from core.tasks import visible_fields

from ..common.text import plain
from ..runs.form import RunForm, remembered, remembered_uploads
from ..runs.table_previews import table_previews
from ..runs.view import RunView
from ..shell.choices import Choices
from .known import known_segments

_INVITATION = (
    "Describe an item that the log lacks. Each user's agent meets it among real items of about its "
    "age and price, and you see who chooses it. It needs no ratings."
)
_PAID_SIZES = {"users": 40, "rounds": 1, "explained": 20, "back_test": 15}


def concept_view(chosen: Choices) -> RunView:
    """Offer a concept test, which starts smaller on a paid engine."""
    form = RunForm(
        "concept",
        _PAID_SIZES if chosen.engine.paid else _as_grouped(chosen),
        methods=chosen.context().profiler(chosen.engine, chosen.settings).methods(),
        inputs=partial(_items, chosen.dataset),
        review=partial(_remarks, chosen.dataset),
    )
    return RunView(form, invitation=_INVITATION, parameter="concept", clears=("item",))


def _as_grouped(chosen: Choices) -> Json:
    """Start from the users and the method of the page's segments, which then come out the same."""
    shown = known_segments(chosen)
    if not (shown and shown.run and shown.run.kind == "segments"):
        return {}
    return {name: shown.run.spec[name] for name in ("users", "method")}


def _remarks(dataset: Dataset, spec: ConceptSpec) -> None:
    fields = visible_fields(dataset, TASK, spec.profile.fields)
    for remark in remarks(spec.items, dataset, fields):
        st.caption(plain(remark))


def _items(dataset: Dataset) -> Json:
    """Ask for the items. Only those in the open tab are tested."""
    tabs = ["Type one", "Upload a list"]
    typing, uploading = st.tabs(tabs, key="form-new-item-tab", on_change="rerun")
    if uploading.open:
        with uploading:
            if uploaded := _uploaded(dataset):
                return uploaded
    else:
        with typing:
            if typed := _typed(dataset):
                return {"items": (typed,)}
    raise Unavailable("Give an item a title, or upload a list, and it can be tested.")


def _typed(dataset: Dataset) -> NewItem | None:
    """Ask for one item, and only for the fields that the dataset's items have."""
    fields: Json = {}
    with st.container(horizontal=True):
        fields["title"] = st.text_input("Title", max_chars=500, **remembered("title")).strip()
        if "categories" in dataset.fields:
            fields["categories"] = st.multiselect(
                "Categories",
                dataset.top_categories,
                accept_new_options=True,
                **remembered(f"categories-{dataset.name}"),
            )
        if "brand" in dataset.fields:
            fields["brand"] = st.text_input("Brand or maker", width=180, **remembered("brand"))
        if "year" in dataset.fields:
            fields["year"] = st.number_input("Year", 0, 9999, None, width=130, **remembered("year"))
        if "price" in dataset.fields:
            fields["price"] = st.number_input(
                "Price", 0.0, value=None, width=130, **remembered("price")
            )
    if "description" in dataset.fields:
        fields["description"] = st.text_input("Description", **remembered("description"))
    return NewItem.model_validate(fields) if fields["title"] else None


def _uploaded(dataset: Dataset) -> Json:
    """Ask for a file, and return the settings that it gives."""
    others = ", ".join(name for name in CONTENT_FIELDS[1:] if name in dataset.fields)
    columns = f"a title and any of: {others}" if others else "a title"
    label = f"A table with a row for each item, and {columns}"
    files = remembered_uploads(label, "new-items", max_upload_size=5)
    if not files:
        return {}
    [file] = files
    options = table_previews([(file, NEW_ITEMS)], "concept")
    reading = read(file, file.name, NEW_ITEMS, options)
    items = items_in(reading)
    st.caption(plain(" ".join([f"{count(len(items), 'new item')} to test.", *reading.notes])))
    st.dataframe(item_table(items).fillna("").astype(str), hide_index=True)
    return {"items": items, "file": file.name, "read_with": options.words}
