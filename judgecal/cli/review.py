import click


@click.command("review")
def command() -> None:
    """Label items and sort disagreements in your browser."""
