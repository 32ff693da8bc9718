"""Which table holds what, and which column plays which role."""
