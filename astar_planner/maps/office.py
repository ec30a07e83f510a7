"""A small office of our own drawing, for the demo."""

import numpy as np

from astar_planner.core.grid_map import FREE, OCCUPIED, UNKNOWN, GridMap

_RESOLUTION = 0.05
# Boxes are (left, bottom, right, top) in metres, painted in this order.
_BOXES = (
    (OCCUPIED, [(0.3, 0.3, 15.7, 9.7)]),
    (FREE, [(0.5, 0.5, 5, 4), (5.2, 0.5, 15.5, 4), (0.5, 4.2, 15.5, 5.8)]),  # rooms and corridor
    (FREE, [(0.5, 6, 7, 9.5), (7.2, 6, 11, 9.5), (11.2, 6, 15.5, 9.5)]),
    (FREE, [(3.6, 4, 4.6, 4.2), (6, 4, 7, 4.2), (13.8, 4, 14.8, 4.2)]),  # doors
    (FREE, [(1.2, 5.8, 2.2, 6), (9, 5.8, 9.3, 6), (11.6, 5.8, 12.6, 6)]),
    (OCCUPIED, [(2.2, 1.9, 3.8, 2.7), (2.5, 7.3, 5.5, 8.3), (11.9, 7.3, 14.2, 7.9)]),  # desks
    (OCCUPIED, [(8, 1.5, 8.6, 3), (10, 1.5, 10.6, 3), (12, 1.5, 12.6, 3), (7.6, 4.2, 8.6, 4.7)]),
)


def office() -> GridMap:
    """Return 16 x 10 m of rooms along a corridor. One door, at (9.15, 5.9), is only 0.3 m wide."""
    occupancy = np.full((200, 320), UNKNOWN, np.int8)
    for value, boxes in _BOXES:
        for box in boxes:
            left, bottom, right, top = (round(edge / _RESOLUTION) for edge in box)
            occupancy[bottom:top, left:right] = value
    return GridMap(occupancy, _RESOLUTION)
