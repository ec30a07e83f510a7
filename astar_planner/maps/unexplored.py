"""Telling a map saver's grey for unexplored space from one shade among many."""

import numpy as np
from numpy.typing import NDArray

_SAVER_GREY = 205
_BLACK_GREY_AND_WHITE = [0, _SAVER_GREY, 254, 255]
_SHIFTED_GREYS = (207, 206, 204, 203)  # where a colour profile or JPEG leaves it, lightest first
_NEARBY_GREYS = slice(185, 226)
_TIMES_THE_USUAL = 5
_LEAST_SHIFTED_SHARE = 0.01
_LEAST_PLAIN_SHARE = 0.75


def unexplored_level(greys: NDArray[np.uint8], counts: NDArray[np.int64]) -> int | None:
    """Given an image and its histogram, return the lightest grey that means unexplored, if any.

    However much of a saver's map is painted over, its grey is far commoner than the greys nearby.
    In a true range of greys, such as Cartographer's, it is not.
    """
    stands_out = counts > _TIMES_THE_USUAL * np.median(counts[_NEARBY_GREYS])
    shares = counts / counts.sum()
    for level in _SHIFTED_GREYS:
        if stands_out[level] and shares[level] >= _LEAST_SHIFTED_SHARE:
            return max(level, _SAVER_GREY)
    # A soft brush leaves enough of every grey to hide a small unexplored patch.
    mostly_plain = shares[_BLACK_GREY_AND_WHITE].sum() >= _LEAST_PLAIN_SHARE
    if stands_out[_SAVER_GREY] or (mostly_plain and _has_patch(greys == _SAVER_GREY)):
        return _SAVER_GREY
    return None


def _has_patch(pixels: NDArray[np.bool_]) -> bool:
    """Whether some 3 x 3 pixels are all set, which a soft edge never gives."""
    tall = pixels[:-2] & pixels[1:-1] & pixels[2:]
    return bool((tall[:, :-2] & tall[:, 1:-1] & tall[:, 2:]).any())
