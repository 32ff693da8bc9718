"""The dashboard, in which Models reruns itself and is overtaken by the visitor's next click."""

import gc
from threading import Event, current_thread

import streamlit as st

from components.shell.router import route
from pages import models

clicked, rerunning = st.cache_resource(lambda: (Event(), []), show_spinner=False)()


def rerun_once():
    st.title("About to rerun")
    if not rerunning:
        rerunning.append(current_thread())
        gc.collect = lambda *_: clicked.wait(60)  # Streamlit calls it just before the rerun
        st.rerun()


models.render = rerun_once
if rerunning and current_thread() not in rerunning:
    clicked.set()
    rerunning[0].join()
route()
