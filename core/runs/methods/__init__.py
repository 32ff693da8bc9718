"""The methods that a run can try, from the built-in ones to a user's own Python functions."""
