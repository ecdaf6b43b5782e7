"""The Python interface. `judgecal` exports its names; the commands call it too."""
