"""Rows in, items out: what each item is, which side it is on, and which of its ratings still count."""
