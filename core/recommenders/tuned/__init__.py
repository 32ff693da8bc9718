"""The reference `tuned`: simple models of choices and of ratings, fitted on training events."""
