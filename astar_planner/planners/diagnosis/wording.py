"""The phrases that refusals share."""

from astar_planner.core.units import MapPoint
from astar_planner.costmap.configuration_space import ConfigurationSpace

UNKNOWN_REMEDY = "Map that area, or set allow_unknown to true"


def metres(space: ConfigurationSpace, cells: float) -> float:
    """Return a length in the unit that users read."""
    return cells * space.grid.resolution


def told_apart(available: float, needed: float) -> tuple[str, str]:
    """Write two lengths so that the second reads as the greater, even where they round alike."""
    places = 3 if f"{available:.2f}" == f"{needed:.2f}" and abs(available - needed) > 1e-3 else 2
    has = f"{available:.{places}f}"
    needs = f"{needed:.{places}f}"
    return has, f"more than {needs}" if has == needs else needs


def sentences(space: ConfigurationSpace, finding: str, tolerance: float, remedy: str) -> str:
    """Join what was found, that any tolerance (in cells) did not help, and what to do."""
    if tolerance:
        finding += f", and nothing within {metres(space, tolerance):g} m of the goal can be reached"
    return f"{finding}. {remedy}"


def written(place: MapPoint) -> str:
    """Write an (x, y) to the centimetre."""
    x, y = (f"{value:.2f}" if abs(value) < 1e9 else f"{value:.3g}" for value in place)
    return f"({x}, {y})"
