"""Trying methods on held-out instances, and scoring, wording and drawing what they answer."""
