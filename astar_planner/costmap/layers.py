"""The cost layers. Each works on a window of a `CostField`'s padded costs, after those below it."""

from typing import Protocol

import numpy as np

from astar_planner.cell_config import CellConfig
from astar_planner.collision.obstacles import INSCRIBED, UNKNOWN_BYTE, Obstacles
from astar_planner.core.kernels import kernel
from astar_planner.core.units import Box
from astar_planner.costmap.cost_field import Costs
from astar_planner.costmap.inflation import cost_table, inflate, reach_of
from astar_planner.costmap.proximity import Proximity
from astar_planner.costmap.site import Site

UNKNOWN_EXTRA_COST = 2.0
"""Added where unknown cells are passable, so that a known way up to three times as long wins."""


class CostLayer(Protocol):
    """One part of the cost to enter a cell."""

    reach: int
    """How many cells away the map can matter to a cell's cost."""

    def apply(self, obstacles: Obstacles, padded: Costs, window: Box) -> None:
        """Write the window if this is the lowest layer, and otherwise add to it."""


class InflationLayer:
    """The lowest layer: a value for each distance from the obstacles, from a table."""

    def __init__(self, table: Costs) -> None:
        self.table = table
        self.reach = reach_of(table)

    def apply(self, obstacles: Obstacles, padded: Costs, window: Box) -> None:
        """Write the window."""
        inflate(obstacles, self.table, padded, window)


class OccupancyLayer:
    """What a cell's own value adds, as an unknown cell's or a costmap's does."""

    reach = 0

    def __init__(self, extras: Costs) -> None:
        self._extras = extras

    def apply(self, obstacles: Obstacles, padded: Costs, window: Box) -> None:
        """Add to the window."""
        _add_extras(obstacles, self._extras, padded, window)


class SiteLayer:
    """The highest layer: what a keepout mask adds, and the factors of zones."""

    reach = 0

    def __init__(self, site: Site, cost_weight: float) -> None:
        self.site = site
        self._cost_weight = cost_weight

    def apply(self, obstacles: Obstacles, padded: Costs, window: Box) -> None:
        """Add to the window."""
        self.site.add_costs(padded, window, self._cost_weight)


def inflation_layer(config: CellConfig, radius: float, proximity: Proximity) -> InflationLayer:
    """Return the costs near obstacles for a centre that needs a clearance of `radius`."""
    # A costmap brings its own costs, which must not be laid over a second time.
    weight = 0.0 if config.settings.map_type == "costmap" else config.settings.cost_weight
    return InflationLayer(cost_table(radius, config.inflation_radius, weight, proximity))


def upper_layers(config: CellConfig) -> list[CostLayer]:
    """Return the layers that the settings call for above the inflation, lowest first."""
    settings = config.settings
    extras = np.zeros(256, np.float32)
    if settings.allow_unknown:
        extras[UNKNOWN_BYTE] = UNKNOWN_EXTRA_COST
    if settings.map_type == "costmap":
        extras[:INSCRIBED] = np.linspace(0, settings.cost_weight, INSCRIBED)
        extras[INSCRIBED] = np.inf
    return [OccupancyLayer(extras)] if extras.any() else []


@kernel
def _add_extras(obstacles: Obstacles, extras: Costs, padded: Costs, window: Box) -> None:
    left, bottom, right, top = window
    rows, columns = obstacles.values.shape
    for y in range(max(bottom - 1, 0), min(top - 1, rows)):
        values = obstacles.values[y]
        costs = padded[y + 1, 1:]
        for x in range(max(left - 1, 0), min(right - 1, columns)):
            costs[np.uint64(x)] += extras[values[np.uint64(x)]]
