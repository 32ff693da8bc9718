"""Stage 3b: negating traits on practice questions, to map each to the steps that it moves."""
