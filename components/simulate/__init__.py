"""The simulate page: starting an A/B test, its verdict and metrics, and one user's replay."""
