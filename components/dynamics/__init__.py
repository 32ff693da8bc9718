"""The pieces of the Dynamics page."""
