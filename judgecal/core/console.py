"""How a job talks to the person who is waiting for it."""

from typing import Protocol


class Console(Protocol):
    """A terminal, or whatever stands in for one."""

    def say(self, text: str) -> None: ...

    def confirm(self, question: str) -> bool:
        """Ask for a yes. False when there is nobody to ask."""

    def progress(self, done: int, total: int) -> None:
        """Show how many of the calls have been answered."""
