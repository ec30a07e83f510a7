"""Why the robot cannot be at one end of a trip. `end` is "start" or "goal"."""

from astar_planner.collision.obstacles import clearance_at, known_only
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import Endpoint, MapPoint, Point
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.errors import Cause, ErrorCode, PlanningError, Reason
from astar_planner.planners.diagnosis.wording import (
    UNKNOWN_REMEDY,
    metres,
    sentences,
    told_apart,
    written,
)

_UNKNOWN = Cause.UNKNOWN_SPACE, f"The space there is unknown. {UNKNOWN_REMEDY}"
_STUCK_REMEDY = "No short move frees it. Check the robot's localisation, or move it clear"


def outside_map(grid: GridMap, end: str, place: MapPoint, tolerance: float) -> PlanningError:
    """Refuse an end at `place` in the map frame, which a `tolerance` in metres did not help."""
    remedy = f"Check the {end}'s frame and the map's origin"
    if end == "goal":
        remedy += (
            f". If the map is still growing, raise tolerance (now {tolerance:g} m) until it "
            "reaches a place that the robot can get to"
        )
    left, bottom, right, top = extent = grid.extent
    turned = f", turned by {grid.origin[2]:.2f} rad within that" if grid.origin[2] else ""
    message = (
        f"the {end} {written(place)} is outside the map, which spans "
        f"x {left:.2f} to {right:.2f} m and y {bottom:.2f} to {top:.2f} m{turned}. "
        f"{remedy}"
    )
    return PlanningError(
        ErrorCode[f"{end.upper()}_OUTSIDE_MAP"], Reason(message, place=place, extent=extent)
    )


def occupied(
    space: ConfigurationSpace, end: str, point: Point, tolerance: float = 0.0
) -> PlanningError:
    """Refuse a start with no escape, or a goal with nothing reachable in `tolerance`."""
    place = space.grid.to_metres(*point)
    if not space.grid.contains(point):
        return outside_map(space.grid, end, place, metres(space, tolerance))
    cause, remedy = _blame(end, "Move the goal")
    if clearance_at(known_only(space.obstacles), point, space.radius) >= space.radius:
        cause, remedy = _UNKNOWN
    if space.obstacles.values[int(point[1]), int(point[0])] == space.obstacles.inscribed:
        finding = f"the {end} {written(place)} is on an inscribed cell (99) of the costmap"
        available = needed = None
    else:
        available = metres(space, space.clearance(point, point))
        needed = metres(space, space.body.inscribed_radius)
        has, needs = told_apart(available, needed)
        finding = f"the {end} {written(place)} has {has} m of clearance; the robot needs {needs} m"
    reason = Reason(sentences(space, finding, tolerance, remedy), cause, place, available, needed)
    return PlanningError(ErrorCode[f"{end.upper()}_OCCUPIED"], reason)


def body_overlaps(
    space: ConfigurationSpace, end: str, endpoint: Endpoint, tolerance: float = 0.0
) -> PlanningError:
    """Like `occupied`, for a body whose heading matters."""
    point = endpoint.point
    reach = space.body.circumscribed_radius
    if not space.is_clear(point, point):
        return occupied(space, end, point, tolerance)
    cause, remedy = _blame(end, "Turn or move the goal")
    if clearance_at(known_only(space.obstacles), point, reach + 1) > reach + 0.1:
        cause, remedy = _UNKNOWN
    place = space.grid.to_metres(*point)
    available = metres(space, clearance_at(space.obstacles, point, reach + 1))
    needed = metres(space, reach)
    yaw = "every yaw tried"
    if endpoint.yaw is not None:
        yaw = f"a yaw of {endpoint.yaw + space.grid.origin[2]:.2f} rad"
    finding = (
        f"at the {end} {written(place)} the footprint is not clear at {yaw}: there is "
        f"{available:.2f} m of clearance, and the robot needs up to {needed:.2f} m"
    )
    reason = Reason(sentences(space, finding, tolerance, remedy), cause, place, available, needed)
    return PlanningError(ErrorCode[f"{end.upper()}_OCCUPIED"], reason)


def wrong_way(place: MapPoint) -> PlanningError:
    """Refuse waypoints that lead against a one-way zone at `place`, in the map frame."""
    message = (
        f"the waypoints lead against a one-way zone at {written(place)}. "
        "Change their order, or leave out those inside the zone"
    )
    return PlanningError(ErrorCode.NO_VALID_PATH, Reason(message, Cause.ONE_WAY, place))


def _blame(end: str, goal_remedy: str) -> tuple[Cause, str]:
    remedy = _STUCK_REMEDY if end == "start" else f"{goal_remedy}, or give a larger tolerance"
    return Cause.OBSTACLE, remedy
