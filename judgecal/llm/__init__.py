"""Calls to models: providers, replay, scheduling and cost. It knows nothing of judges."""
