"""What the compiled searches share.

Each runs in slices and keeps its progress in arrays, so that its caller can fill a tile, grow the
queue or look at the clock, and then carry on.
"""

FINISHED, PAUSED, NEEDS_ROOM, NEEDS_TILE, NEEDS_GUIDE = range(5)
"""Why a slice ended."""
SLICE = 20_000
"""Removals of cells from the queue between two looks at the deadline."""
OPTIMALITY_GAP = 1e-6
"""A route must be cheaper than the best yet by this share to be of interest."""
