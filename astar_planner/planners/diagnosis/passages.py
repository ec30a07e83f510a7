"""Why no route joins two clear points. The cause is sought when it is first asked for."""

import functools
import math
from collections.abc import Callable

import numpy as np

from astar_planner.cell_config import in_cells
from astar_planner.collision.bottleneck import Bottleneck, bottlenecks
from astar_planner.collision.obstacles import (
    NO_VALUE,
    UNKNOWN_BYTE,
    Obstacles,
    clearance_at,
    for_the_centre,
    known_only,
)
from astar_planner.config import PlannerConfig
from astar_planner.core.deadline import NEVER, Deadline
from astar_planner.core.grid_map import OCCUPIED, GridMap
from astar_planner.core.units import MapPoint, Point
from astar_planner.core.watch import watching
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.site import Rules
from astar_planner.costmap.working_map import WorkingMap
from astar_planner.errors import Cause, ErrorCode, PlanningError, Reason
from astar_planner.planners.diagnosis.wording import (
    UNKNOWN_REMEDY,
    metres,
    sentences,
    told_apart,
    written,
)

# In cells. The grid is sure to find a passage this much wider than the robot.
_GRID_SLACK = 2.0
_COSTMAP_REMEDY = "Clear that gap, or check the footprint that Nav2 inflates for"
_COARSE_REMEDY = "Use a map with a finer resolution"
_UNEXPLAINED = (
    "no route joins the start to the goal, and there was no time to find what parts them. "
    "Raise max_planning_time to have that explained"
)


def no_way(
    space: ConfigurationSpace, start: Point, goal: Point, tolerance: float, deadline: Deadline
) -> PlanningError:
    """Refuse a trip that a round robot, or a polygon's inscribed circle, cannot make."""
    return _refusal(functools.partial(_why_no_way, start, goal, tolerance), space, deadline)


def no_manoeuvre(
    space: ConfigurationSpace,
    config: PlannerConfig,
    ends: tuple[Point, Point],
    stop: Point | None,
    tolerance: float,
    deadline: Deadline,
) -> PlanningError:
    """Refuse a trip that the inscribed circle can make, but on which the robot has to `stop`."""
    why = functools.partial(_why_no_manoeuvre, config, ends, stop, tolerance)
    return _refusal(why, space, deadline)


@functools.cache
def warm_up_explanations() -> None:
    """Make their kernels ready, so that no deadline counts that."""
    wall = np.zeros((5, 5), np.int8)
    for rows in (2, 5):
        wall[:rows, 2] = OCCUPIED
        working_map = WorkingMap(GridMap(wall, 1.0), Rules(), OCCUPIED)
        space = ConfigurationSpace(working_map, in_cells(PlannerConfig(), 1.0))
        _why_no_way((0.5, 0.5), (4.5, 0.5), 0.0, space, NEVER)


def _refusal(
    why: Callable[[ConfigurationSpace, Deadline], Reason],
    space: ConfigurationSpace,
    deadline: Deadline,
) -> PlanningError:
    """Return a refusal whose explanation may take as long as the request had left."""
    space = space.snapshot()
    resume = deadline.suspended()

    def explain() -> Reason:
        warm_up_explanations()
        deadline = resume()
        try:
            with watching(deadline, space.watch):
                return why(space, deadline)
        except PlanningError:
            return Reason(_UNEXPLAINED)

    return PlanningError(ErrorCode.NO_VALID_PATH, explain)


def _bottleneck(
    obstacles: Obstacles,
    ends: tuple[Point, Point],
    widest: float,
    deadline: Deadline,
    narrow_enough: float = 0.0,
) -> Bottleneck | None:
    """Return the nearest gap that is `narrow_enough` or, as far as time allows, the narrowest."""
    neck = None
    try:
        for neck in bottlenecks(obstacles, *ends, widest, deadline):
            if neck.width < narrow_enough:
                break
    except PlanningError:
        if neck is None or narrow_enough:
            raise
    return neck


def _why_no_way(
    start: Point, goal: Point, tolerance: float, space: ConfigurationSpace, deadline: Deadline
) -> Reason:
    diameter = 2 * space.radius
    needed = metres(space, 2 * space.body.inscribed_radius)
    ends = (start, goal)
    neck = _bottleneck(space.obstacles, ends, diameter + _GRID_SLACK, deadline, diameter)
    may_fit = space.obstacles.inscribed != NO_VALUE and (neck is None or neck.width >= diameter)
    if may_fit and (closed := _bottleneck(for_the_centre(space.obstacles), ends, 0.0, deadline)):
        place = space.grid.to_metres(*closed.middle)
        finding = f"the costmap's inscribed cells (99) close the way at {written(place)}"
        return Reason(f"{finding}. {_COSTMAP_REMEDY}", Cause.NARROW_GAP, place, needed=needed)
    if neck is None:
        place = space.grid.to_metres(*_tighter_end(space, start, goal)[1])
        finding = f"the robot fits at {written(place)}, but the grid is too coarse to lead it there"
        return Reason(f"{finding}. {_COARSE_REMEDY}", Cause.COARSE_GRID, place, needed=needed)

    place = space.grid.to_metres(*neck.middle)
    width = metres(space, neck.width)
    has, needs = told_apart(width, needed)
    finding = f"{_narrows(has, place)}; the robot needs {needs} m"
    if _unknown_is_to_blame(space, ends, neck, deadline):
        cause = Cause.UNKNOWN_SPACE
        remedy = f"A way leads through unknown space. {UNKNOWN_REMEDY}"
        if neck.width == 0:
            finding = f"no known floor joins the start to the goal; it ends at {written(place)}"
    elif neck.width < diameter and _the_edge_is_to_blame(space, ends, deadline):
        cause = Cause.UNKNOWN_SPACE
        finding = f"the map ends before any way round the obstacle at {written(place)}"
        remedy = "A way may lie beyond its edge. Map more of the area, or choose another goal"
    elif neck.width == 0:
        cause = Cause.SOLID_WALL
        remedy = "Choose a goal on the robot's side, or correct the map"
        finding = f"a solid wall separates the start from the goal, at {written(place)}"
    elif neck.width < diameter:
        cause = Cause.NARROW_GAP
        remedy = "Clear that gap, or check the robot's size and padding"
    else:
        cause = Cause.COARSE_GRID
        remedy = f"It would fit, but the grid is too coarse to lead it through. {_COARSE_REMEDY}"
    return Reason(sentences(space, finding, tolerance, remedy), cause, place, width, needed)


def _why_no_manoeuvre(
    config: PlannerConfig,
    ends: tuple[Point, Point],
    stop: Point | None,
    tolerance: float,
    space: ConfigurationSpace,
    deadline: Deadline,
) -> Reason:
    reach = space.body.circumscribed_radius
    needed = metres(space, 2 * reach)
    neck = _bottleneck(space.obstacles, ends, 2 * reach, deadline)
    if neck and (stop is None or math.dist(neck.middle, stop) <= 2 * reach):
        place = space.grid.to_metres(*neck.middle)
        width = metres(space, neck.width)
        where = _narrows(f"{width:.2f}", place)
    else:
        gap, point = _tighter_end(space, *((stop,) if stop else ends))
        place = space.grid.to_metres(*point)
        width = metres(space, 2 * gap)
        where = f"{'it gets no farther than' if stop else 'the tighter end is'} {written(place)}"
        where += f", which is {metres(space, gap):.2f} m from an obstacle"
    need = f"turning on the spot takes a circle {needed:.2f} m wide"
    if config.motion_model == "ackermann":
        need = f"it turns no tighter than {config.minimum_turning_radius:.2f} m"
    finding = f"the robot has no room to manoeuvre from the start to the goal: {where}, and {need}"
    remedy = "Choose another place or yaw"
    if not config.allow_reverse:
        remedy += ", or set allow_reverse to true"
    if config.motion_model == "ackermann":
        remedy += ", or check minimum_turning_radius"
    message = sentences(space, finding, tolerance, remedy)
    return Reason(message, Cause.NO_ROOM_TO_TURN, place, width, needed)


def _narrows(width: str, place: MapPoint) -> str:
    return f"the widest way there narrows to {width} m at {written(place)}"


def _tighter_end(space: ConfigurationSpace, *ends: Point) -> tuple[float, Point]:
    return min((clearance_at(space.obstacles, end, 1e9), end) for end in ends)


def _the_edge_is_to_blame(
    space: ConfigurationSpace, ends: tuple[Point, Point], deadline: Deadline
) -> bool:
    """Whether unknown space is allowed, and the robot could get there if it went on outside."""
    obstacles = space.obstacles
    if obstacles.highest >= UNKNOWN_BYTE:
        return False
    diameter = 2 * space.radius
    margin = math.ceil(diameter + _GRID_SLACK)
    wider = np.zeros(np.add(obstacles.values.shape, 2 * margin), np.uint8)
    deadline.copy(obstacles.values, wider[margin:-margin, margin:-margin])
    wider.flags.writeable = False
    start, goal = ((x + margin, y + margin) for x, y in ends)
    return not any(bottlenecks(obstacles._replace(values=wider), start, goal, diameter, deadline))


def _unknown_is_to_blame(
    space: ConfigurationSpace, ends: tuple[Point, Point], neck: Bottleneck, deadline: Deadline
) -> bool:
    obstacles = space.obstacles
    widest = max(2 * space.radius, neck.width)
    bands = (obstacles.values[rows] for rows in deadline.slices(*obstacles.values.shape))
    if obstacles.highest < UNKNOWN_BYTE or all(band.max() < UNKNOWN_BYTE for band in bands):
        return False
    return not any(bottlenecks(known_only(obstacles), *ends, widest, deadline))
