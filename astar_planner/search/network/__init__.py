"""Searches of a large fixed graph, compiled."""
