"""Results in, text out.

`content` chooses what a report says, from the sentences and tables of the modules
beside it. `terminal`, `markdown` and `html` lay that out, and `publishing` writes it.
"""
