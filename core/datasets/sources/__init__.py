"""Datasets that need no file: built in, generated or downloaded."""
