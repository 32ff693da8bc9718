"""The dashboard's entry point: `streamlit run app.py`."""

from components.shell.router import route

route()
