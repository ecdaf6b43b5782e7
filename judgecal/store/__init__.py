"""What judgecal keeps between runs: cassettes, the history and the review log."""
