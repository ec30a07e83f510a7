"""The keepout mask, kept in place on the map whatever frame it came in."""

import math

import numpy as np

from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import MapPose
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.planner import Planner
from astar_planner.service.interface import Frames, StampedGrid, Unreadable

# In map cells. Localisation jitters, and moving a mask takes a pass over the whole map.
_LARGEST_DRIFT = 0.25


class Keepout:
    """The mask of one planner, which has none at first.

    Attributes:
        follows_tf: Whether the mask's place depends on a transform, and so may change at any time.
    """

    def __init__(self, frames: Frames) -> None:
        self.follows_tf = False
        self._frames = frames
        self._source: GridMap | None = None
        self._placed: GridMap | None = None
        self._is_settled = True

    def apply(
        self, mask: StampedGrid | Unreadable | None, planner: Planner, whole: StampedGrid
    ) -> bool:
        """Give a mask to the planner of the map `whole`, and return whether anything changed.

        Raises:
            PlanningError: KEEPOUT_IN_DOUBT.
        """
        self.follows_tf = False
        if isinstance(mask, Unreadable):
            message = f"the last keepout mask was refused: {mask.reason}. Publish a good one"
            raise PlanningError(ErrorCode.KEEPOUT_IN_DOUBT, message)
        if mask is None:
            return False
        origin = self._origin_in(whole.frame, mask)
        slack = _LARGEST_DRIFT * whole.grid.resolution if self.follows_tf else 0.0
        has_changed = not self._is_in_place(mask.grid, origin, slack)
        if has_changed:
            placed = mask.grid
            if origin != placed.origin:
                placed = GridMap(placed.occupancy, placed.resolution, origin)
            self._is_settled = False  # after an exception, the planner may have either mask
            planner.set_keepout(placed)
            self._placed = placed
            self._is_settled = True
        self._source = mask.grid
        return has_changed

    def _origin_in(self, map_frame: str, mask: StampedGrid) -> MapPose:
        # A blank mask keeps the robot out of nothing, wherever it lies.
        if mask.frame == map_frame or mask.grid.occupancy.max() <= 0:
            return mask.grid.origin
        self.follows_tf = True
        try:
            return self._frames.grid_origin("keepout mask", mask, map_frame)
        except PlanningError as error:
            raise PlanningError(ErrorCode.KEEPOUT_IN_DOUBT, error.message) from None

    def _is_in_place(self, mask: GridMap, origin: MapPose, slack_metres: float) -> bool:
        placed = self._placed
        if placed is None or not self._is_settled or placed.resolution != mask.resolution:
            return False
        if mask is not self._source and not np.array_equal(mask.occupancy, placed.occupancy):
            return False
        diagonal = math.hypot(*mask.occupancy.shape) * mask.resolution
        turn = abs(math.remainder(origin[2] - placed.origin[2], math.tau))
        return math.dist(origin[:2], placed.origin[:2]) + turn * diagonal <= slack_metres
