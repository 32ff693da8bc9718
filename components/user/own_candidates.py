"""Lets the visitor choose the candidates of a decision, from the catalogue or by typing one."""

import streamlit as st
from pydantic import TypeAdapter, ValidationError

from core.datasets import Dataset
from core.domain import Item, TraitscopeError
from core.experiments.concept.spec import NewItem
from core.experiments.explanation.own_candidates import MOST_CANDIDATES, search_items

from ..common.text import item_details, plain
from ..shell import address

PARAMETER = "items"
_FOUND = 6

Entry = str | NewItem  # the id of an item of the catalogue, or an item that it lacks
_ENTRIES = TypeAdapter(list[Entry])


def own_candidates(dataset: Dataset) -> list[Item]:
    """Draw the search box and the chosen items, and return those. They are kept in the address."""
    entries = _read(dataset)
    text = st.text_input(
        "What would they make of this?",
        placeholder="What would they make of this? Search the catalogue, or type a new title",
        icon=":material/search:",
        label_visibility="collapsed",
        max_chars=500,
        key="own-search",
    ).strip()
    if text and len(entries) < MOST_CANDIDATES:
        _offers(dataset, text, entries)
    items = [_item(dataset, entry) for entry in entries]
    if items:
        _chosen(items, entries)
    return items


def _read(dataset: Dataset) -> list[Entry]:
    """Read the address. Ids that the dataset lacks are left out, as they came from another."""
    try:
        entries = _ENTRIES.validate_json(st.query_params.get(PARAMETER, "[]"))
    except ValidationError:
        address.reject(TraitscopeError("The address's items can't be read."), PARAMETER, "")
        return []
    known = dataset.items(entry for entry in entries if isinstance(entry, str))
    return [entry for entry in entries if isinstance(entry, NewItem) or entry in known]


def _write(entries: list[Entry]) -> None:
    st.session_state["own-search"] = ""
    if entries:
        unique = list(dict.fromkeys(entries))
        st.query_params[PARAMETER] = _ENTRIES.dump_json(unique, exclude_defaults=True).decode()
    else:
        st.query_params.pop(PARAMETER, None)


def _item(dataset: Dataset, entry: Entry) -> Item:
    return entry.as_item() if isinstance(entry, NewItem) else dataset.items([entry])[entry]


def _offers(dataset: Dataset, text: str, entries: list[Entry]) -> None:
    """Draw a button for each item that the text finds, and one that takes it as a new title."""
    with st.container(border=True):
        with st.container(horizontal=True):
            for item in search_items(dataset, text, _FOUND):
                st.button(
                    plain(item.label),
                    key=f"own-add-{item.id}",
                    icon=":material/add:",
                    help=plain(item_details(item)) or None,
                    on_click=_write,
                    args=([*entries, item.id],),
                )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            categories = []
            if "categories" in dataset.fields:
                categories = st.multiselect("Or a new item, in", dataset.top_categories, width=320)
            new = NewItem(title=text, categories=tuple(categories))
            st.button(
                plain(f"Add “{text}” as a new item"),
                key="own-add-new",
                on_click=_write,
                args=([*entries, new],),
            )


def _chosen(items: list[Item], entries: list[Entry]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for place, item in enumerate(items):
            st.button(
                plain(item.label),
                key=f"own-remove-{place}",
                icon=":material/close:",
                icon_position="right",
                on_click=_write,
                args=(entries[:place] + entries[place + 1 :],),
            )
        st.button("Back to the test", type="tertiary", on_click=_write, args=([],))
