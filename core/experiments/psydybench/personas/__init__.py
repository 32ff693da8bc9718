"""The synthetic people of PsyDyBench: who they are, and the texts about their days."""
