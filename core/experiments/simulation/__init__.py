"""Simulated A/B tests: agents browse recommenders, and every gap is checked against real data."""
