"""Verdicts in, results out: metrics, the gate, probes and comparisons. Everything here is pure."""
