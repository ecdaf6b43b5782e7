"""The kinds of judge, and the plan that turns items into their verdicts."""
