"""Pure functions from tables to Plotly figures, for pages, reports and notebooks."""
