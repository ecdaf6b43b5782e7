"""From verdicts to results: the gate, probes, drift and comparisons.

Nothing here reads a file or asks a model.
"""
