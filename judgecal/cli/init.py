import click


@click.command("init")
def command() -> None:
    """Start from a working example, or from your own label file."""
