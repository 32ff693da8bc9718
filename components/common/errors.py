"""The one place where the pages turn errors into messages."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from core.domain import Fixable, Unavailable
from core.workspace.problems import user_message

from .remedies import for_page
from .text import plain

_log = logging.getLogger(__name__)


@contextmanager
def explained() -> Iterator[None]:
    """Catch any error in the block, and show it as a message instead of a traceback.

    The router wraps each page in this. A fragment reruns on its own, so it needs its own wrapper.
    """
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
        if isinstance(error, Fixable):
            message = for_page(error.advice)
        st.error(plain(message), icon=":material/error:")
