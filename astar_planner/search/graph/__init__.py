"""Searches of any graph, in plain Python."""
