"""The page that page benchmarks divide by: one Plotly bar chart of 100 bars, new at each click."""

import random

import plotly.graph_objects as go
import streamlit as st

st.button("Draw")
st.plotly_chart(go.Figure(go.Bar(y=[random.random() for _ in range(100)])), key="bars")
