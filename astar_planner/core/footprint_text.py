"""Footprints as users write them."""

import ast
import reprlib
from typing import Any

from astar_planner.core.checks import finite_numbers
from astar_planner.errors import InvalidInputError

FOOTPRINT_FORM = "[[x, y], [x, y], ...], or empty"
MAX_VERTICES = 256
_LONGEST_TEXT = 100 * MAX_VERTICES
_LEAST_AREA = 1e-8


def footprint_text(value: Any) -> str:
    """Return a valid footprint, given as text or as points, in Nav2's form; else `ValueError`."""
    points = footprint_points(value)
    if not points:
        return ""
    # Importing shapely waits until now, so that the package itself imports quickly.
    from shapely.geometry import Point, Polygon

    text = str([list(point) for point in points])
    if len(points) < 3 or Polygon(points).convex_hull.area < _LEAST_AREA:
        raise InvalidInputError(f"footprint must enclose an area, but {text} is degenerate")
    if not Polygon(points).is_valid:
        raise InvalidInputError(
            f"footprint {text} crosses itself; list its corners in order round it"
        )
    if not Polygon(points).intersects(Point(0, 0)):
        raise InvalidInputError(f"footprint {text} does not contain its own origin, (0, 0)")
    return text


def footprint_points(value: Any) -> list[tuple[float, ...]]:
    """Return a footprint's (x, y) corners without repeats. An empty one has none."""
    points = parse_points("footprint", value)
    return [point for i, point in enumerate(points) if point != points[i - 1]] or points[:1]


def parse_points(name: str, value: Any) -> list[tuple[float, ...]]:
    """Return the (x, y) points of a list or of its text. Errors call it `name`."""
    too_large = InvalidInputError(f"{name} must have at most {MAX_VERTICES} points")
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        raise too_large
    try:
        points = list(ast.literal_eval(value.strip() or "[]") if isinstance(value, str) else value)
    except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        raise InvalidInputError(
            f"{name} must be {FOOTPRINT_FORM}, not {reprlib.repr(value)}"
        ) from None
    if len(points) > MAX_VERTICES:
        raise too_large
    return [finite_numbers(f"each point of {name}", point, (2,), "[x, y]") for point in points]
