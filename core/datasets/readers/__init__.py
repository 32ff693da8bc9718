"""Readers: each turns files of one family into tables of events and items."""
