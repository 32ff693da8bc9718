"""A client for each provider's API, and the handling of the errors that they return."""
