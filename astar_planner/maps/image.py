"""Map images, as 8-bit grey."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from astar_planner.core.grid_map import MAX_CELLS, check_size
from astar_planner.maps.pgm import is_pgm, read_pgm


def read_grey(file: Path) -> tuple[NDArray[np.uint8], NDArray[np.bool_] | None]:
    """Return the grey levels, top row first, and which pixels are not opaque, if any can be."""
    try:
        if is_pgm(file):
            return read_pgm(file), None
        # Our own limit on size applies, which is above the one that Pillow warns at.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            with Image.open(file) as image:
                check_size("it", (image.height, image.width))
                if image.mode.startswith("I"):
                    return np.rint(np.asarray(image) / 257).astype(np.uint8), None
                if "A" in image.getbands() or "transparency" in image.info:
                    grey, alpha = image.convert("RGBA").convert("LA").split()
                    return np.asarray(grey), np.asarray(alpha) < 255
                return np.asarray(image.convert("L")), None
    except Image.DecompressionBombError as error:
        raise ValueError(f"the image {file} is over the limit of {MAX_CELLS:,} cells") from error
    except (OSError, ValueError, SyntaxError) as error:
        fault = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot read the image {file}: {fault}") from error
