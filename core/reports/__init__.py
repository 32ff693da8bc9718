"""HTML reports, and tables as CSV and LaTeX."""
