"""What a workspace keeps: SQLite tables and dataset folders."""
