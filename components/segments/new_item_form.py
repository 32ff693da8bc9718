"""Typing or uploading new items, and starting their test."""

import streamlit as st

from core.datasets import Dataset
from core.domain import CONTENT_FIELDS, Json, method_name
from core.experiments.concept.item_file import item_table, read_items
from core.experiments.concept.spec import ConceptSpec, NewItem

from ..common.errors import explained
from ..common.launch import launch
from ..shell.choices import Choices
from .runs import cohort_picker

_FREE = {"users": 200, "rounds": 3, "explained": 60, "back_test": 30}
_PAID = {"users": 40, "rounds": 1, "explained": 20, "back_test": 15}


def new_item_form(chosen: Choices) -> None:
    dataset, sizes = chosen.dataset, _PAID if chosen.engine.paid else _FREE
    typing, uploading = st.tabs(["Type one", "Upload a list"])
    with explained():
        with typing:
            typed = _typed(dataset)
        with uploading:
            uploaded, name = _uploaded(dataset)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            methods = chosen.context().profiler(chosen.engine, chosen.settings).methods()
            method = st.selectbox(
                "Method",
                methods,
                methods.index("apg"),
                format_func=method_name,
                key="concept-method",
                width=240,
            )
            users = st.number_input(
                "Users", 2, value=sizes["users"], step=20, key="concept-users", width=160
            )
            cohort = cohort_picker(chosen, "everyone")
        if not (items := (*typed, *uploaded)):
            st.caption("Give an item a title, or upload a list, and it can be tested.")
            return
        given: Json = sizes | {"users": users} | ({"file": name} if items == uploaded else {})
        spec = ConceptSpec(
            items=items,
            method=method,
            cohort=cohort,
            engine=chosen.engine,
            profile=chosen.settings,
            **given,
        )
        label = "Test this item" if len(items) == 1 else f"Test these {len(items)} items"
        if run := launch(label, spec, dataset, key="concept"):
            st.query_params["concept"] = run.id
            st.rerun()


def _typed(dataset: Dataset) -> tuple[NewItem, ...]:
    """It asks only for the fields that the dataset's items have."""
    fields: dict[str, object] = {}
    with st.container(horizontal=True):
        fields["title"] = st.text_input("Title", max_chars=500, key="new-title").strip()
        if "categories" in dataset.fields:
            fields["categories"] = st.multiselect(
                "Categories", dataset.top_categories, accept_new_options=True, key="new-categories"
            )
        if "brand" in dataset.fields:
            fields["brand"] = st.text_input("Brand or maker", key="new-brand", width=180)
        if "year" in dataset.fields:
            fields["year"] = st.number_input("Year", 0, 9999, None, key="new-year", width=130)
        if "price" in dataset.fields:
            fields["price"] = st.number_input("Price", 0.0, value=None, key="new-price", width=130)
    if "description" in dataset.fields:
        fields["description"] = st.text_input("Description", key="new-description")
    return (NewItem.model_validate(fields),) if fields["title"] else ()


def _uploaded(dataset: Dataset) -> tuple[tuple[NewItem, ...], str]:
    """The file's items, and its name."""
    others = ", ".join(name for name in CONTENT_FIELDS[1:] if name in dataset.fields)
    columns = f"a title and any of: {others}" if others else "a title"
    file = st.file_uploader(
        f"A table with a row for each item, and {columns}", key="new-items", max_upload_size=5
    )
    if file is None:
        return (), ""
    items = read_items(file.getvalue(), file.name)
    st.dataframe(item_table(items).fillna("").astype(str), hide_index=True)
    return items, file.name
