"""The one place where the pages turn errors into messages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.domain import Unavailable
from core.workspace.problems import user_message

from .text import plain

_log = logging.getLogger(__name__)


@contextmanager
def explained() -> Iterator[None]:
    """Show an error as a sentence. The router wraps each page in it; a fragment needs its own."""
    try:
        yield
    except Unavailable as error:
        st.info(plain(error), icon=":material/info:")
    except Exception as error:
        message = user_message(error)
        if message is None:
            _log.exception("A page failed")
            message = (
                f"Something went wrong in Traitscope itself ({type(error).__name__}: {error}). "
                "Nothing stored was lost. The details are in the terminal."
            )
        st.error(plain(message), icon=":material/error:")
