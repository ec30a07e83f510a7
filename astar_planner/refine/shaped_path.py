"""The steps from a lattice's motions to the path's poses, in cell coordinates."""

from astar_planner.config import PlannerConfig
from astar_planner.cspace.body_check import sweep_is_clear
from astar_planner.cspace.space import Space
from astar_planner.deadline import Deadline
from astar_planner.grid import Floats
from astar_planner.limits import check_pose_count
from astar_planner.refine.manoeuvres import Driver, Way, shorten_way
from astar_planner.refine.terrain import Terrain, smoothed_in_time
from astar_planner.robot.motion import sample


def refine_way(
    space: Space,
    driver: Driver,
    way: Way,
    free_yaws: tuple[bool, bool],
    config: PlannerConfig,
    deadline: Deadline,
) -> Floats:
    """Return (N, 3) poses along a clear way, shortened if `config` asks for it.

    `free_yaws` says whether the start and the goal may be turned.
    """

    def shortened(terrain: Terrain) -> Way:
        once = shorten_way(driver, terrain, *way, free_yaws)
        return Way(*shorten_way(driver, terrain, *once, free_yaws))

    if config.smooth and config.connectivity == 8:
        way = smoothed_in_time(space, shortened, deadline) or way
    start, motions = way
    check_pose_count(config, abs(motions[:, 0]).sum() * space.grid.resolution)
    # Even steps cut across the joints between motions, so they need a check of their own.
    even = sample(start, motions, driver.spacing, True)
    deadline.check()
    if sweep_is_clear(driver.around, even):
        return even
    deadline.check()
    return sample(start, motions, driver.spacing, False)
