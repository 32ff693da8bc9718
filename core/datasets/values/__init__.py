"""Cells of text as numbers, times, scales and names."""
