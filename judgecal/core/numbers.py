"""How numbers are written."""


def percent(share: float, decimals: int = 0) -> str:
    """Never 100% or 0% for what is not quite all or none."""
    text = f"{100 * share:.{decimals}f}"
    misleading = 0 < share < 1 and float(text) in (0, 100)
    return percent(share, decimals + 1) if misleading and decimals < 3 else f"{text}%"
