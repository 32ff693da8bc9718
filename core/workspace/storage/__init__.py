"""A workspace's storage: its SQLite tables and its dataset folders."""
