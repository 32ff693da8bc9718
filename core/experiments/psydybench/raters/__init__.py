"""Raters: each turns a persona's day into ratings of their states."""
