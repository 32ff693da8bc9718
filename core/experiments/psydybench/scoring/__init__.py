"""Daily ratings held against the human norms."""
