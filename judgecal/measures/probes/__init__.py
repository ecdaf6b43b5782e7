"""Tests for bias, one module each."""
