"""The compiled search on a grid of cells, for round robots."""
