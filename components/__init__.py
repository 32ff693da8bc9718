"""Navigation, and the Streamlit pieces that pages share."""
