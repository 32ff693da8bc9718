"""Fetching one of the public datasets."""

from functools import partial

import streamlit as st

from core.datasets.sources.downloads import DOWNLOADS
from core.workspace import Workspace

from ..common.text import lead, plain, section
from .options import name_and_import


def download_view(space: Workspace) -> None:
    """Draw the list of public datasets, and the controls that download and import one."""
    lead(
        "The first three are the datasets of the APG4RecSim paper. Each is fetched from its "
        "publisher, and an interrupted download resumes where it stopped."
    )
    if space.demo:
        st.info("Downloading is switched off in demo mode.", icon=":material/lock:")
    source = st.radio(
        "Public dataset",
        list(DOWNLOADS),
        format_func=lambda name: f"**{plain(DOWNLOADS[name].title)}**",
        captions=[plain(offer.about) for offer in DOWNLOADS.values()],
        label_visibility="collapsed",
    )
    offer = DOWNLOADS[source]
    section(offer.title, f"{offer.terms} {offer.verification}")
    name_and_import(space, source, "Download and import", partial(space.datasets.download, source))
