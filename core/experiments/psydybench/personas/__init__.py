"""The synthetic people: who they are, and the texts about their days."""
