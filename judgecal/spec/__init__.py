"""A YAML document in, a checked `Spec` out, with a place for every mistake."""
