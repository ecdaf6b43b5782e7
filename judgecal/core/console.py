"""The person who is waiting for a job."""

from typing import Protocol


class Console(Protocol):
    """The person who is waiting."""

    def say(self, text: str) -> None: ...

    def confirm(self, question: str) -> bool:
        """False when there is nobody to ask."""

    def progress(self, done: int, total: int) -> None: ...
