"""The local page on which people label items and sort disagreements."""
