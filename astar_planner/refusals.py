"""Refusals that say why. Points come in as cell coordinates; what goes out is in metres."""

from astar_planner.cspace.bottleneck import Bottleneck, find_bottleneck
from astar_planner.cspace.obstacles import UNKNOWN_BYTE, clearance
from astar_planner.cspace.space import Space
from astar_planner.errors import Cause, ErrorCode, PlanningError, Reason
from astar_planner.grid import OCCUPIED, GridMap, Point

# In cells. The grid is sure to find a passage this much wider than the robot.
_GRID_SLACK = 2.0
_UNKNOWN_REMEDY = "Map that area, or set allow_unknown to true"
_COARSE_REMEDY = "Use a map with a finer resolution"


def outside_map(grid: GridMap, end: str, place: Point) -> PlanningError:
    """Refuse the "start" or "goal" at `place`, which is in the map frame."""
    left, bottom, right, top = extent = grid.extent
    turned = f", turned by {grid.origin[2]:.2f} rad within that" if grid.origin[2] else ""
    message = (
        f"the {end} {_text(place)} is outside the map, which spans x {left:.2f} to {right:.2f} m "
        f"and y {bottom:.2f} to {top:.2f} m{turned}. Check the {end}'s frame and the map's origin"
    )
    reason = Reason(message, place=place, extent=extent)
    return PlanningError(ErrorCode[f"{end.upper()}_OUTSIDE_MAP"], reason)


def occupied(space: Space, end: str, point: Point, tolerance: float = 0.0) -> PlanningError:
    """Refuse a "start" with no escape, or a "goal" with nothing reachable in `tolerance` metres."""
    place, scale = space.grid.to_metres(*point), space.grid.resolution
    available, needed = space.clearance(point, point) * scale, space.body_metres
    known = space.obstacles._replace(highest=OCCUPIED)
    cause, remedy = Cause.OBSTACLE, "Move the goal, or give a larger tolerance"
    if clearance(known, point, point, space.radius, 0.0) >= space.radius:
        cause, remedy = Cause.UNKNOWN_SPACE, f"The space there is unknown. {_UNKNOWN_REMEDY}"
    elif end == "start":
        remedy = "No short move frees it. Check the robot's localisation, or move it clear"
    has, needs = _told_apart(available, needed)
    message = (
        f"the {end} {_text(place)} has {has} m of clearance; the robot needs "
        f"{'more than ' if has == needs else ''}{needs} m{_tolerance_note(tolerance)}. {remedy}"
    )
    reason = Reason(message, cause, place, available, needed)
    return PlanningError(ErrorCode[f"{end.upper()}_OCCUPIED"], reason)


def no_way(space: Space, start: Point, goal: Point, tolerance: float) -> PlanningError:
    """Refuse two clear points that no route joins. The cause is sought when first asked for."""
    return PlanningError(
        ErrorCode.NO_VALID_PATH, lambda: _why_no_way(space, start, goal, tolerance)
    )


def _why_no_way(space: Space, start: Point, goal: Point, tolerance: float) -> Reason:
    diameter, needed = 2 * space.radius, 2 * space.body_metres
    neck = find_bottleneck(space.obstacles, start, goal, diameter + _GRID_SLACK)
    if neck is None:
        tighter = min(start, goal, key=lambda end: clearance(space.obstacles, end, end, 1e9, 0.0))
        place = space.grid.to_metres(*tighter)
        message = f"the robot fits at {_text(place)}, but the grid is too coarse to lead it there"
        return Reason(f"{message}. {_COARSE_REMEDY}", Cause.COARSE_GRID, place, needed=needed)

    place, width = space.grid.to_metres(*neck.middle), neck.width * space.grid.resolution
    has, needs = _told_apart(width, needed)
    finding = (
        f"the widest way there narrows to {has} m at {_text(place)}; the robot needs "
        f"{'more than ' if has == needs else ''}{needs} m"
    )
    if _unknown_is_to_blame(space, start, goal, neck):
        cause, remedy = Cause.UNKNOWN_SPACE, f"A way leads through unknown space. {_UNKNOWN_REMEDY}"
        if neck.width == 0:
            finding = f"no known floor joins the start to the goal; it ends at {_text(place)}"
    elif neck.width == 0:
        cause, remedy = Cause.SOLID_WALL, "Choose a goal on the robot's side, or correct the map"
        finding = f"a solid wall separates the start from the goal, at {_text(place)}"
    elif neck.width < diameter:
        cause, remedy = Cause.NARROW_GAP, "Clear that gap, or check robot_radius and its padding"
    else:
        cause = Cause.COARSE_GRID
        remedy = f"It would fit, but the grid is too coarse to lead it through. {_COARSE_REMEDY}"
    return Reason(f"{finding}{_tolerance_note(tolerance)}. {remedy}", cause, place, width, needed)


def _unknown_is_to_blame(space: Space, start: Point, goal: Point, neck: Bottleneck) -> bool:
    obstacles = space.obstacles
    if obstacles.highest < UNKNOWN_BYTE or obstacles.values.max() < UNKNOWN_BYTE:
        return False
    known = obstacles._replace(highest=OCCUPIED)
    return find_bottleneck(known, start, goal, max(2 * space.radius, neck.width)) is None


def _told_apart(available: float, needed: float) -> tuple[str, str]:
    """Write two lengths to two decimals, or three if that shows a difference that two hide."""
    places = 3 if f"{available:.2f}" == f"{needed:.2f}" and abs(available - needed) > 1e-3 else 2
    return f"{available:.{places}f}", f"{needed:.{places}f}"


def _tolerance_note(tolerance: float) -> str:
    return f", and nothing within {tolerance:g} m of the goal can be reached" if tolerance else ""


def _text(place: Point) -> str:
    x, y = (f"{value:.2f}" if abs(value) < 1e9 else f"{value:.3g}" for value in place)
    return f"({x}, {y})"
