"""Profiles, runs and reports, out of one workspace and into another."""
