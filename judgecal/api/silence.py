"""The console of a job that nobody is watching."""


class Silence:
    """Prints nothing, and answers no to every question."""

    def say(self, text: str) -> None:
        pass

    def confirm(self, question: str) -> bool:
        return False

    def progress(self, done: int, total: int) -> None:
        pass
