"""A concept test: who would choose an item that the log lacks, and how far to trust the answer."""
