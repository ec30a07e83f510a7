"""Zones from a GeoJSON file."""

import contextlib
import json
import os
import reprlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from astar_planner.core.zone import Zone, checked_zones
from astar_planner.errors import InvalidInputError

_LARGEST_FILE = 16 << 20
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def load_zones(path: str | os.PathLike[str]) -> list[Zone]:
    """Read polygons in the map frame with the properties name, keepout, cost and direction.

    Raises:
        ValueError: The file is missing or malformed. The message names it and the feature.
    """
    file = Path(path).expanduser()
    try:
        with file.open("rb") as stream:
            contents = stream.read(_LARGEST_FILE + 1)
        features = enumerate(_features_in(contents), 1)
        return list(checked_zones(zone for pair in features for zone in _zones_of(*pair)))
    except OSError as error:
        raise InvalidInputError(f"{file}: {error.strerror}") from error
    except ValueError as error:
        raise InvalidInputError(f"{file}: {error}") from error


def write_zones(file: Path, zones: Sequence[Zone]) -> None:
    """Write a file from which the same zones are read."""
    features = [
        {
            "type": "Feature",
            "properties": {
                "name": zone.name,
                "keepout": bool(zone.keepout),
                "cost": None if zone.cost is None else float(zone.cost),
                "direction": None if zone.direction is None else float(zone.direction),
            },
            "geometry": {
                "type": "Polygon",
                "coordinates": [[*ring, ring[0]] for ring in (zone.corners, *zone.holes)],
            },
        }
        for zone in zones
    ]
    file.write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8")


def _features_in(contents: bytes) -> list[Any]:
    if len(contents) > _LARGEST_FILE:
        raise ValueError(f"this is over {_LARGEST_FILE >> 20} MiB, too large for a file of zones")
    try:
        document = json.loads(contents)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"this is not GeoJSON: {error}") from error
    if isinstance(document, dict) and document.get("type") == "Feature":
        return [document]
    if isinstance(document, dict) and isinstance(document.get("features"), list):
        return list(document["features"])
    raise ValueError('this is not a GeoJSON FeatureCollection: it has no list of "features"')


def _zones_of(number: int, feature: Any) -> list[Zone]:
    """Return a zone for each polygon of a feature."""
    given = feature.get("properties") if isinstance(feature, dict) else None
    # GIS programs give every feature every column, and leave those without a value empty.
    properties = {
        key.strip().lower(): value
        for key, value in (given.items() if isinstance(given, dict) else ())
        if value not in (None, "")
    }
    name = str(properties.get("name", ""))
    keepout = properties.get("keepout", False)
    try:
        return [
            Zone(
                _corners_of(polygon.exterior),
                name,
                keepout=_SWITCHES.get(str(keepout).strip().lower(), keepout),
                cost=_as_number(properties.get("cost")),
                direction=_as_number(properties.get("direction")),
                holes=[_corners_of(hole) for hole in polygon.interiors],
            )
            for polygon in _polygons_of(feature)
        ]
    except ValueError as error:
        called = f" ({reprlib.repr(name)})" if name else ""
        raise ValueError(f"feature {number}{called}: {error}") from error


def _polygons_of(feature: Any) -> list[Any]:
    from shapely.geometry import shape  # it is slow to import

    geometry = feature.get("geometry") if isinstance(feature, dict) else None
    kind = geometry.get("type") if isinstance(geometry, dict) else None
    if kind not in ("Polygon", "MultiPolygon"):
        raise ValueError(f"its geometry must be a Polygon or a MultiPolygon, not {kind!r:.40}")
    try:
        whole = shape(geometry)
    except Exception as error:  # each version of shapely raises its own kinds
        raise ValueError(
            "its coordinates must be a list of rings, each of [x, y] points"
        ) from error
    if whole.is_empty:
        raise ValueError("its geometry is empty")
    return list(getattr(whole, "geoms", [whole]))


def _corners_of(ring: Any) -> list[tuple[float, float]]:
    return [point[:2] for point in list(ring.coords)[:-1]]


def _as_number(value: Any) -> Any:
    with contextlib.suppress(ValueError):
        return float(value) if isinstance(value, str) else value
    return value
