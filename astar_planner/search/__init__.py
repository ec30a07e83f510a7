"""The searches, with their queue and heuristics."""
