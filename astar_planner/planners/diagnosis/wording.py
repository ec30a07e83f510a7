"""The phrases that refusals share."""

from astar_planner.core.units import MapPoint
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.plan import Plan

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


def caveats_of(plan: Plan) -> list[str]:
    """Return the ways in which a plan does not do quite what was asked."""
    caveats = []
    if plan.way_out:
        caveats.append("the robot is in a keepout, so it first leaves it")
    elif plan.escaped:
        caveats.append("the robot overlaps an obstacle, so it first moves away")
    if plan.goal_offset:
        moved = f"{plan.goal_offset:.2f} m" if plan.goal_offset >= 0.01 else "less than 0.01 m"
        caveats.append(f"the goal was moved by {moved}")
    return caveats


def written(place: MapPoint) -> str:
    """Write an (x, y) to the centimetre."""
    x, y = (f"{value:.2f}" if abs(value) < 1e9 else f"{value:.3g}" for value in place)
    return f"({x}, {y})"
