"""Maps in map_server's format: a YAML file that describes an image."""

import logging
import math
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image

from astar_planner.core.grid_map import FREE, OCCUPIED, UNKNOWN, GridMap
from astar_planner.maps.image import read_grey
from astar_planner.maps.unexplored import unexplored_level
from astar_planner.maps.yaml_file import read_yaml

_log = logging.getLogger(__name__)

_REQUIRED = ("image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh")
_TRUE = ("1", "1.0", "true", "yes", "on")
_FALSE = ("0", "0.0", "false", "no", "off")


def read_map_server(file: Path, exact: bool) -> GridMap:
    """Read a map by the rules of Nav2's map_server since Jazzy. See `load_map` for `exact`."""
    if file.suffix.lower() in (".pgm", ".png", ".bmp"):
        raise ValueError("this is an image; give the YAML file that describes it")
    keys = _read_keys(file)
    mode = str(keys.get("mode", "trinary")).lower()
    occupancy_of = _occupancy_of_each_grey(keys, mode)
    resolution = _number("resolution", keys["resolution"])
    origin = _origin(file, keys["origin"])
    grey, translucent = read_grey(_image_file(file, keys["image"]))
    if mode == "trinary" and not exact:
        _keep_unexplored_unknown(file, keys, grey, occupancy_of)
    occupancy = occupancy_of[grey]
    if translucent is not None and mode != "raw":
        occupancy[translucent] = UNKNOWN
    return GridMap(occupancy[::-1], resolution, origin)


def write_map_server(file: Path, grid: GridMap) -> None:
    """Write a map's YAML file, and a PNG image beside it, from which the same map is read."""
    image = file.with_suffix(".png")
    Image.fromarray(grid.occupancy[::-1].view(np.uint8)).save(image, compress_level=1)
    keys = {"image": image.name, "mode": "raw", "resolution": grid.resolution}
    unused = {"negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}
    contents = {**keys, "origin": list(grid.origin), **unused}
    file.write_text(yaml.safe_dump(contents, sort_keys=False, default_flow_style=None), "utf-8")


def _read_keys(file: Path) -> dict[str, Any]:
    # Every value stays text, as in map_server: PyYAML's own typing would misread 5e-2.
    keys = read_yaml(file, yaml.BaseLoader, "a map's YAML file")
    if not isinstance(keys, dict):
        raise ValueError(f"a map's YAML file has the keys {', '.join(_REQUIRED)}")
    for key in _REQUIRED:
        if not keys.get(key):
            raise ValueError(f"the key {key} is missing or empty")
    return keys


def _number(key: str, text: Any) -> float:
    if not isinstance(text, str):
        raise ValueError(f"{key} must be a number, not a {type(text).__name__}")
    try:
        return float(text.replace(".nan", "nan"))
    except ValueError:
        raise ValueError(f"{key} must be a number, not {text!r}") from None


def _origin(file: Path, values: Any) -> tuple[float, float, float]:
    if not isinstance(values, list) or len(values) != 3:
        raise ValueError("origin must be three numbers, [x, y, yaw]")
    x, y, yaw = (_number("origin", value) for value in values)
    if math.isnan(yaw):
        _log.warning("%s: the origin's yaw is %s; reading it as 0.", file, values[2])
        yaw = 0.0
    return x, y, yaw


def _image_file(file: Path, name: Any) -> Path:
    if not isinstance(name, str):
        raise ValueError(f"image must be a file name, not a {type(name).__name__}")
    image = file.parent / name
    foreign = PureWindowsPath(name)
    beside = file.parent / foreign.name
    if foreign.anchor and not image.exists() and beside.is_file():
        _log.warning("%s: there is no %s here; using %s.", file, name, beside)
        return beside
    return image


def _occupancy_of_each_grey(keys: dict[str, Any], mode: str) -> NDArray[np.int8]:
    greys = np.arange(256)
    if mode == "raw":
        return np.where(greys <= OCCUPIED, greys, UNKNOWN).astype(np.int8)
    if mode not in ("trinary", "scale"):
        raise ValueError(f"mode must be trinary, scale or raw, not {mode!r}")
    free = _threshold(keys, "free_thresh")
    occupied = _threshold(keys, "occupied_thresh")
    if free > occupied:
        raise ValueError(f"free_thresh {free:g} must not be above occupied_thresh {occupied:g}")
    shade = greys.astype(np.float32) / np.float32(255)
    darkness = shade if _negates(keys["negate"]) else np.float32(1) - shade
    occupancy = np.full(256, UNKNOWN, np.int8)
    if mode == "scale":
        between = (darkness > free) & (darkness < occupied)
        occupancy[between] = np.floor((darkness[between] - free) / (occupied - free) * 100 + 0.5)
    occupancy[darkness >= occupied] = OCCUPIED
    occupancy[darkness <= free] = FREE
    return occupancy


def _threshold(keys: dict[str, Any], key: str) -> np.float32:
    value = _number(key, keys[key])
    if not 0 <= value <= 1:
        raise ValueError(f"{key} must be from 0 to 1, not {keys[key]}")
    return np.float32(value)


def _negates(text: Any) -> bool:
    if not isinstance(text, str) or text.lower() not in _TRUE + _FALSE:
        raise ValueError("negate must be 0, 1, true or false")
    return text.lower() in _TRUE


def _keep_unexplored_unknown(
    file: Path, keys: dict[str, Any], grey: NDArray[np.uint8], occupancy_of: NDArray[np.int8]
) -> None:
    """Lower `free_thresh`, within `occupancy_of`, if it makes a map saver's unknown grey free."""
    if _negates(keys["negate"]):
        grey = np.invert(grey)
        occupancy_of = occupancy_of[::-1]  # a view, so the caller's table still changes
    counts = np.array(Image.fromarray(grey).histogram())
    level = unexplored_level(grey, counts)
    if level is None:
        return
    # Darker greys go with it: they are its edges against walls, or a painter's guess at it.
    not_floor = occupancy_of[: level + 1]
    freed = not_floor == FREE
    if counts[: level + 1][freed].any():
        not_floor[freed] = UNKNOWN
        _log.warning(
            "%s: free_thresh %s would turn the map saver's unknown grey into free floor, so it is "
            "kept unknown. Set free_thresh to %g for map_server to do the same.",
            file,
            keys["free_thresh"],
            math.floor(1000 * (255 - level) / 255) / 1000,
        )
