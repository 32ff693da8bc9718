"""The theme and the marks that figures share."""
