"""YAML and table files in, a checked `Spec` out, with a place for every mistake."""
