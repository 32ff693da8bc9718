"""An agent at work: its decisions, and what an edit to its profile changes."""
