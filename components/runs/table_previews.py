"""The preview of each table that a form has taken, in which a role can be corrected."""

import zlib
from collections.abc import Sequence

import streamlit as st

from core.datasets import ReadOptions, Upload
from core.datasets.tables.names import is_demographic
from core.datasets.tables.options import NO_COLUMN
from core.datasets.tables.reader import Reading, TableKind, read
from core.domain import TraitscopeError, Unavailable
from core.domain.remedies import advice_in

from ..common.reading_controls import corrected_columns, file_controls, file_options, role_picker
from ..common.remedies import WITHOUT, for_page
from ..common.text import plain

_ROWS = 3
_PICKERS_IN_A_ROW = 7


def table_previews(tables: Sequence[tuple[Upload, TableKind]], form: str) -> ReadOptions:
    """Draw a preview of each upload, and return the options that the visitor has set.

    Raises `Unavailable` while a file can't be read, having said why beside it.
    """
    if not tables:
        return ReadOptions()
    # Corrections belong to one file, and the other options to one choice of files.
    keys = [f"{form}-{upload.name}-{zlib.crc32(upload.content)}" for upload, _ in tables]
    shared_key = "-".join(keys)
    previews = st.container()
    unread = False
    columns: dict[str, str] = {}
    for (upload, kind), key in zip(tables, keys, strict=True):
        corrected = corrected_columns(key)
        prefix = f"{upload.name}:" if len(tables) > 1 else ""
        columns |= {prefix + role: name for role, name in corrected.items()}
        with previews:
            try:
                options = ReadOptions(corrected, **file_options(shared_key))
                reading = read(upload, upload.name, kind, options, several=True)
                _preview(reading, key)
                reading.check()
            except TraitscopeError as error:
                st.warning(plain(for_page(advice_in(error))), icon=":material/help:")
                unread = True
    with st.expander("If a file is misread", expanded=unread):
        file_controls(st.columns(4), shared_key)
    if unread:
        raise Unavailable("The run can start once the file above can be read.")
    return ReadOptions(columns, **file_options(shared_key))


def _preview(reading: Reading, key: str) -> None:
    table = reading.table
    roles = reading.kind.role_names
    needed = [need[0] for need in reading.kind.needs if len(need) > 1]
    names = [name for name in table.columns if not is_demographic(name)]
    with st.container(border=True):
        st.caption(plain(f"The first rows of {table.name}, and the role of each column"))
        st.dataframe(table.cells.head(_ROWS), hide_index=True, row_height=28)
        places = st.columns(min(len(roles), _PICKERS_IN_A_ROW))
        for number, role in enumerate(roles):
            current = "+".join(reading.columns.get(role, ()))
            without = [WITHOUT[role]] if role in needed else []
            if without and corrected_columns(key).get(role) == NO_COLUMN:
                current = without[0]
            role_picker(places[number % len(places)], key, role, [*names, *without], current)
