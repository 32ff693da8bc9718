"""The Traitscope library. It never imports Streamlit."""
