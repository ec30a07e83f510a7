"""Refusals that say why. Points come in as cell coordinates; what goes out is in metres."""

from astar_planner.config import PlannerConfig
from astar_planner.cspace.bottleneck import Bottleneck, find_bottleneck
from astar_planner.cspace.obstacles import NO_VALUE, UNKNOWN_BYTE, clearance, for_the_centre
from astar_planner.cspace.space import Space
from astar_planner.errors import Cause, ErrorCode, PlanningError, Reason
from astar_planner.grid import OCCUPIED, GridMap, Point

# In cells. The grid is sure to find a passage this much wider than the robot.
_GRID_SLACK = 2.0
_UNKNOWN_REMEDY = "Map that area, or set allow_unknown to true"
_STUCK_REMEDY = "No short move frees it. Check the robot's localisation, or move it clear"
_COSTMAP_REMEDY = "Clear that gap, or check the footprint that Nav2 inflates for"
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
        remedy = _STUCK_REMEDY
    if space.obstacles.values[int(point[1]), int(point[0])] == space.obstacles.inscribed:
        message = f"the {end} {_text(place)} is on an inscribed cell (99) of the costmap"
        reason = Reason(f"{message}{_tolerance_note(tolerance)}. {remedy}", cause, place)
        return PlanningError(ErrorCode[f"{end.upper()}_OCCUPIED"], reason)
    has, needs = _told_apart(available, needed)
    message = (
        f"the {end} {_text(place)} has {has} m of clearance; the robot needs "
        f"{'more than ' if has == needs else ''}{needs} m{_tolerance_note(tolerance)}. {remedy}"
    )
    reason = Reason(message, cause, place, available, needed)
    return PlanningError(ErrorCode[f"{end.upper()}_OCCUPIED"], reason)


def body_overlaps(
    space: Space, end: str, pose: tuple[float, ...], tolerance: float = 0.0
) -> PlanningError:
    """Like `occupied`, for a body whose heading matters, at an (x, y) or an (x, y, yaw)."""
    point, scale = (pose[0], pose[1]), space.grid.resolution
    if not space.is_clear(point, point):
        return occupied(space, end, point, tolerance)
    place, needed = space.grid.to_metres(*point), space.body.outer * scale
    available = clearance(space.obstacles, point, point, space.body.outer + 1, 0.0) * scale
    yaw = f"a yaw of {pose[2] + space.grid.origin[2]:.2f} rad" if pose[2:] else "every yaw tried"
    remedy = "Turn or move the goal, or give a larger tolerance" if end == "goal" else _STUCK_REMEDY
    cause, known = Cause.OBSTACLE, space.obstacles._replace(highest=OCCUPIED)
    if clearance(known, point, point, space.body.outer + 1, 0.0) > space.body.outer + 0.1:
        cause, remedy = Cause.UNKNOWN_SPACE, f"The space there is unknown. {_UNKNOWN_REMEDY}"
    message = (
        f"at the {end} {_text(place)} the footprint is not clear at {yaw}: there is "
        f"{available:.2f} m of clearance, and the robot needs up to {needed:.2f} m"
        f"{_tolerance_note(tolerance)}. {remedy}"
    )
    reason = Reason(message, cause, place, available, needed)
    return PlanningError(ErrorCode[f"{end.upper()}_OCCUPIED"], reason)


def no_manoeuvre(
    space: Space, config: PlannerConfig, start: Point, goal: Point, tolerance: float
) -> PlanningError:
    """Refuse two poses that the inscribed circle can travel between, but the robot cannot."""
    space = space.snapshot()

    def reason() -> Reason:
        scale, needed = space.grid.resolution, 2 * space.body.outer * space.grid.resolution
        if neck := find_bottleneck(space.obstacles, start, goal, 2 * space.body.outer):
            place, width = space.grid.to_metres(*neck.middle), neck.width * scale
            where = f"the widest way there narrows to {width:.2f} m at {_text(place)}"
        else:
            room, end = _tighter_end(space, start, goal)
            place, width = space.grid.to_metres(*end), 2 * room * scale
            where = f"the tighter end, {_text(place)}, has {room * scale:.2f} m of clearance"
        remedies = ["Choose another place or yaw"]
        remedies += ["set allow_reverse to true"] * (not config.allow_reverse)
        limit = ""
        if config.motion_model == "ackermann":
            limit = f" and turns no tighter than {config.minimum_turning_radius:.2f} m"
            remedies += ["check minimum_turning_radius"]
        message = (
            f"the robot has no room to manoeuvre from the start to the goal: {where}; the robot is "
            f"up to {needed:.2f} m across{limit}{_tolerance_note(tolerance)}. "
            + ", or ".join(remedies)
        )
        return Reason(message, Cause.NO_ROOM_TO_TURN, place, width, needed)

    return PlanningError(ErrorCode.NO_VALID_PATH, reason)


def _tighter_end(space: Space, *ends: Point) -> tuple[float, Point]:
    return min((clearance(space.obstacles, end, end, 1e9, 0.0), end) for end in ends)


def no_way(space: Space, start: Point, goal: Point, tolerance: float) -> PlanningError:
    """Refuse two clear points that no route joins. The cause is sought when first asked for."""
    space = space.snapshot()
    return PlanningError(
        ErrorCode.NO_VALID_PATH, lambda: _why_no_way(space, start, goal, tolerance)
    )


def _why_no_way(space: Space, start: Point, goal: Point, tolerance: float) -> Reason:
    diameter, needed = 2 * space.radius, 2 * space.body_metres
    neck = find_bottleneck(space.obstacles, start, goal, diameter + _GRID_SLACK)
    may_fit = space.obstacles.inscribed != NO_VALUE and (neck is None or neck.width >= diameter)
    if may_fit and (closed := find_bottleneck(for_the_centre(space.obstacles), start, goal, 0.0)):
        place = space.grid.to_metres(*closed.middle)
        finding = f"the costmap's inscribed cells (99) close the way at {_text(place)}"
        return Reason(f"{finding}. {_COSTMAP_REMEDY}", Cause.NARROW_GAP, place, needed=needed)
    if neck is None:
        place = space.grid.to_metres(*_tighter_end(space, start, goal)[1])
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
        cause, remedy = Cause.NARROW_GAP, "Clear that gap, or check the robot's size and padding"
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
