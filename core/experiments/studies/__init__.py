"""The paper's studies: one evaluation under several conditions."""
