"""A stored dataset's files, and reading them."""
