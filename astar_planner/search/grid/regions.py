"""Which cells of a field are connected, as far as that is known while its costs change."""

from typing import NamedTuple

import numpy as np

from astar_planner.collision.regions import Labels
from astar_planner.core.boxes import NOWHERE, cells_in
from astar_planner.core.units import Box, Cell
from astar_planner.costmap.cost_field import Costs


class Regions(NamedTuple):
    """Labels in the layout of the padded costs. Cells whose labels differ are not connected."""

    labels: Labels
    is_exact: bool = True
    """False once a labelled cell has been blocked, which may have cut a region in two."""
    opened: Box = NOWHERE
    """Cells that may be free for the present, and may so join the regions beside them."""

    def may_join(self, a: Cell, b: Cell) -> bool:
        """Whether a route may join two free cells."""
        ends = {self.labels[y + 1, x + 1] for x, y in (a, b)}
        if len(ends) == 1 or self.opened == NOWHERE:
            return len(ends) == 1
        left, bottom, right, top = self.opened
        beside = self.labels[bottom : top + 2, left : right + 2]
        return all((beside == label).any() for label in ends)

    def after(self, box: Box, costs: Costs) -> "Regions | None":
        """Return what is still known once a box has new costs: nothing, if they free a new cell."""
        is_labelled = self.labels[1:-1, 1:-1][cells_in(box)] > 0
        is_free = costs < np.inf
        if (is_free > is_labelled).any():
            return None
        return self._replace(is_exact=False) if (is_free < is_labelled).any() else self
