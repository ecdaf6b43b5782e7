import click


@click.command("improve")
def command() -> None:
    """Propose a better judge and test it on the holdout."""
