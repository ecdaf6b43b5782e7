"""Reading the verdict in a reply."""
