"""Keeps what a page has worked out, so that a rerun only draws it again."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from core.datasets import Dataset

T = TypeVar("T")


def kept(name: str, dataset: Dataset, inputs: object, make: Callable[[], T]) -> T:
    """Return what `make` gives, which is called once for each name, dataset and inputs.

    The `repr` of the `inputs` must show all else that the result depends on. Visitors share the
    result, so change nothing in it.
    """
    key = repr((name, str(dataset.folder), dataset.description, inputs))
    made: T = _made(key, make)
    return made


@st.cache_resource(max_entries=256, show_spinner=False)
def _made(key: str, _make: Callable[[], Any]) -> Any:
    return _make()
