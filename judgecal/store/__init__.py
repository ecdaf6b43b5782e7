"""What judgecal keeps between runs, and how it is read back."""
