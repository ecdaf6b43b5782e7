"""Calls to models: providers, replay, scheduling and cost, with no word of judges."""
