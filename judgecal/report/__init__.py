"""Results in, text out. The terminal, Markdown and HTML all draw on `sentences` and `tables`."""
