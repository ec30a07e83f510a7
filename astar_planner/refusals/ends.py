"""Why the robot cannot be at one end of a trip. `end` is "start" or "goal"."""

from astar_planner.cspace.obstacles import known_only, room_at
from astar_planner.cspace.space import Space
from astar_planner.errors import Cause, ErrorCode, PlanningError, Reason
from astar_planner.grid import GridMap, Point
from astar_planner.plan import End
from astar_planner.refusals.wording import UNKNOWN_REMEDY, sentences, told_apart, written

_UNKNOWN = Cause.UNKNOWN_SPACE, f"The space there is unknown. {UNKNOWN_REMEDY}"
_STUCK_REMEDY = "No short move frees it. Check the robot's localisation, or move it clear"


def outside_map(grid: GridMap, end: str, place: Point) -> PlanningError:
    """Refuse an end at `place`, which is in the map frame."""
    left, bottom, right, top = extent = grid.extent
    turned = f", turned by {grid.origin[2]:.2f} rad within that" if grid.origin[2] else ""
    message = (
        f"the {end} {written(place)} is outside the map, which spans "
        f"x {left:.2f} to {right:.2f} m and y {bottom:.2f} to {top:.2f} m{turned}. "
        f"Check the {end}'s frame and the map's origin"
    )
    return PlanningError(ErrorCode.outside_map(end), Reason(message, place=place, extent=extent))


def occupied(space: Space, end: str, point: Point, tolerance: float = 0.0) -> PlanningError:
    """Refuse a start with no escape, or a goal with nothing reachable in `tolerance` metres."""
    place = space.grid.to_metres(*point)
    cause, remedy = _blame(end, "Move the goal")
    if room_at(known_only(space.obstacles), point, space.radius) >= space.radius:
        cause, remedy = _UNKNOWN
    if space.obstacles.values[int(point[1]), int(point[0])] == space.obstacles.inscribed:
        finding = f"the {end} {written(place)} is on an inscribed cell (99) of the costmap"
        available = needed = None
    else:
        available, needed = space.clearance(point, point) * space.grid.resolution, space.body_metres
        has, needs = told_apart(available, needed)
        finding = f"the {end} {written(place)} has {has} m of clearance; the robot needs {needs} m"
    reason = Reason(sentences(finding, tolerance, remedy), cause, place, available, needed)
    return PlanningError(ErrorCode.occupied(end), reason)


def body_overlaps(space: Space, end: str, pose: End, tolerance: float = 0.0) -> PlanningError:
    """Like `occupied`, for a body whose heading matters."""
    point, scale, outer = (pose[0], pose[1]), space.grid.resolution, space.body.outer
    if not space.is_clear(point, point):
        return occupied(space, end, point, tolerance)
    cause, remedy = _blame(end, "Turn or move the goal")
    if room_at(known_only(space.obstacles), point, outer + 1) > outer + 0.1:
        cause, remedy = _UNKNOWN
    place = space.grid.to_metres(*point)
    available, needed = room_at(space.obstacles, point, outer + 1) * scale, outer * scale
    yaw = f"a yaw of {pose[2] + space.grid.origin[2]:.2f} rad" if pose[2:] else "every yaw tried"
    finding = (
        f"at the {end} {written(place)} the footprint is not clear at {yaw}: there is "
        f"{available:.2f} m of clearance, and the robot needs up to {needed:.2f} m"
    )
    reason = Reason(sentences(finding, tolerance, remedy), cause, place, available, needed)
    return PlanningError(ErrorCode.occupied(end), reason)


def _blame(end: str, goal_remedy: str) -> tuple[Cause, str]:
    remedy = _STUCK_REMEDY if end == "start" else f"{goal_remedy}, or give a larger tolerance"
    return Cause.OBSTACLE, remedy
