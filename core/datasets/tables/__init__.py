"""The one reader: from a user's files to columns that each have a role."""
