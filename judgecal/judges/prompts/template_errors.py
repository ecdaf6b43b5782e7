"""What can go wrong with a template."""


class BadTemplate(Exception):
    """A template cannot be read or filled in. `line` counts from its own start."""

    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class PastLimit(BadTemplate):
    """The template does too much work, so it is not tried on further items."""
