"""The moves of a round robot: eight steps, numbered anticlockwise from +x.

Even moves are straight and odd ones diagonal, so `(move + 2) % 8` is a quarter turn to the left.
A diagonal sweeps the cells of the straight moves on both sides of it.
"""

import numpy as np

STEP_X = np.array([1, 1, 0, -1, -1, -1, 0, 1])
STEP_Y = np.array([0, 1, 1, 1, 0, -1, -1, -1])
STEP_LENGTH = np.hypot(STEP_X, STEP_Y)
NO_MOVE = 8
