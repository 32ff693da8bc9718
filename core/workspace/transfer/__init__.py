"""Exporting profiles and runs from one workspace, and importing them into another."""
