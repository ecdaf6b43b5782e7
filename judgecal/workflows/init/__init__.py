"""`judgecal init`: the working example, or a spec drafted from a label file."""
