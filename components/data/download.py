"""Fetching one of the public datasets."""

from functools import partial

import streamlit as st

from core.datasets.sources.downloads import DOWNLOADS
from core.workspace import Workspace

from ..common.text import lead, plain, section
from .options import finish


def download_view(space: Workspace) -> None:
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
    finish(space, source, "Download and import", partial(space.datasets.download, source))
