"""The dashboard's entry point: `streamlit run app.py`."""

from components.router import route

route()
