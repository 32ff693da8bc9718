"""The pieces of the Evaluate and Bias pages."""
