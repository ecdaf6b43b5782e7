"""Rows in, items out: what each item is, its side, and which ratings still count."""
