"""Arithmetic on counts. Nothing here knows of judges.

docs/methods.md explains each choice. Throughout, `n` is a number of items, and `k` is
the number of labels on the scale, which are numbered from 0. `cases` gives the number
of each item's case. A design effect is what counts are divided by, because items of
one case say less than as many independent ones.
"""
