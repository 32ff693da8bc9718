"""From tables of text to a stored dataset."""
