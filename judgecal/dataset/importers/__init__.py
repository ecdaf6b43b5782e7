"""Reads other tools' exports, with one module for each tool."""
