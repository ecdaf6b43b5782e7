"""Arithmetic on counts. Nothing here knows of judges. docs/methods.md explains each choice."""
