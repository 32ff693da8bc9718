"""The demo: free runs that give every page real results, done in the background."""
