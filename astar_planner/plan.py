"""What the planner is asked, and what it answers."""

from dataclasses import dataclass
from typing import NamedTuple

from astar_planner.config import PlannerConfig
from astar_planner.core.units import Floats, MapEnd


class Request(NamedTuple):
    """A trip in the map frame, with its tolerance in metres and the settings that apply."""

    start: MapEnd
    goal: MapEnd
    tolerance: float
    config: PlannerConfig


class Waypoint(NamedTuple):
    """A goal on the way, as it was given, and the index of the pose that reaches it."""

    goal: MapEnd
    pose: int


@dataclass(frozen=True, eq=False)
class Plan:
    """A path along which the whole robot is clear."""

    poses: Floats
    """(N, 3): x, y and yaw in the map frame, in metres and radians."""
    length: float
    """Metres along the poses."""
    cost: float
    """The cost of the searched route, where a straight step onto open floor costs 1."""
    expanded: int
    """How many cells or lattice states the search expanded."""
    bound: float
    """`cost` is at most this times the optimum."""
    goal_offset: float
    """Metres by which the goal was moved."""
    escaped: bool
    """Whether the robot overlaps an obstacle at the start, and first moves away from it."""
    request: Request
    """What was asked for."""
    clear_from: int = 0
    """The first pose past any escape, or any unknown cells under the start."""
    waypoints: tuple[Waypoint, ...] = ()
    """All goals but the last, for a plan through several."""
    goal_index: int = 0
    """Which of the goals `plan_to_nearest` chose."""
    way_out: "Plan | None" = None
    """The first poses, as a plan that ignores keepouts, if the robot starts in one."""

    def figures(self) -> dict[str, float]:
        """Return the numbers that describe it, by their names."""
        names = "length", "cost", "bound", "expanded", "goal_offset", "escaped"
        return {name: getattr(self, name) for name in names}


class Matrix(NamedTuple):
    """Routes from each start to each goal, as [start, goal]. Infinite where there is none."""

    cost: Floats
    """As `Plan.cost`."""
    length: Floats
    """Metres along the searched route, which smoothing shortens by up to 8%."""
