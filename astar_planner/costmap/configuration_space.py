"""The configuration space of a round robot, or of a polygon's inscribed circle, on one map."""

import copy
from collections.abc import Sequence

import numpy as np

from astar_planner.cell_config import CellConfig
from astar_planner.collision.obstacles import (
    UNKNOWN_BYTE,
    Obstacles,
    clearance,
    obstacles_of,
)
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Box, Point, Pose
from astar_planner.core.watch import new_watch
from astar_planner.costmap.cost_field import CostField, Costs
from astar_planner.costmap.inflation import distance_table
from astar_planner.costmap.layers import (
    CostLayer,
    InflationLayer,
    SiteLayer,
    inflation_layer,
    upper_layers,
)
from astar_planner.costmap.proximity import proximity_of
from astar_planner.costmap.working_map import WorkingMap
from astar_planner.robot.body import Body, body_of
from astar_planner.robot.sweep import Stencil, swept_cells

# In cells. It keeps a point robot from touching, and absorbs the rounding of a map's geometry.
_HAIRLINE = 1e-4
# An obstacle's own clearance, since a field takes 0 for not known.
_NEXT_TO_NOTHING = 1e-9
_UNDER = _HAIRLINE + 1e-9


class ConfigurationSpace:
    """Where the robot fits, and what each cell costs. Points and lengths are in cell coordinates.

    The four free centres around any point leave that point clear too. So a straight step between
    free cells is clear all along, and so is a diagonal one whose two side cells are free.

    Attributes:
        grid: The map's geometry. Its cells may be out of date.
        body: The robot with its padding.
        bare_body: The robot without it.
        radius: The clearance that the robot's centre needs, padding included.
        layers: What makes the cost of a cell, lowest first.
        field: The cost to enter each cell.
        clearances: For a robot whose heading matters, each centre's distance from the obstacles.
        wanted: Where kernels mark the tiles that they lack.
        dearest: The cost of a known cell where the robot just fits.
        traffic: The one-way zones.
        watch: What its obstacles count on.
    """

    def __init__(self, working_map: WorkingMap, config: CellConfig) -> None:
        self.grid = working_map.grid
        self.body = body_of(config)
        self.bare_body = body_of(config, padded=False)
        self.radius = self.body.inscribed_radius + _HAIRLINE
        self.watch = new_watch()
        self._settings = config.settings
        # Fields hold this list, not the space, so that nothing waits for the cycle collector.
        self._latest: list[Obstacles] = []
        self._site_layer = SiteLayer(working_map.site, config.settings.cost_weight)
        self.proximity = proximity_of(config, self.radius)
        inflation = inflation_layer(config, self.radius, self.proximity)
        self.layers = [inflation, *upper_layers(config), self._site_layer]
        self.field = self.field_of(self.layers)
        self.dearest = float(inflation.table[inflation.table < np.inf][0])
        if config.settings.map_type == "costmap":
            self.dearest += config.settings.cost_weight
        self.wanted = np.zeros_like(self.field.ready)
        self.clearances = self._clearance_field(config) if config.settings.heading_matters else None
        self.look_at(working_map)

    def _clearance_field(self, config: CellConfig) -> CostField:
        beyond_the_body = max(config.proximity_band, 2 * config.lattice_pitch, 2.0) + 3
        distances = distance_table(self.body.circumscribed_radius + beyond_the_body)
        distances[0] = _NEXT_TO_NOTHING
        return self.field_of([InflationLayer(distances.astype(np.float32))])

    def fill(self, tile_x: int, tile_y: int) -> None:
        """Make one tile ready in each field."""
        self.field.fill(tile_x, tile_y)
        if self.clearances:
            self.clearances.fill(tile_x, tile_y)

    def fill_around(self, point: Point, travel: float, deadline: Deadline) -> None:
        """Make ready what the body can reach by travelling so far from a point."""
        box = self.field.around(point, travel + self.body.circumscribed_radius + 2)
        for field in filter(None, (self.field, self.clearances)):
            field.window(*box, deadline)

    def field_of(self, layers: Sequence[CostLayer]) -> CostField:
        """Return the field that a stack of layers makes of the obstacles, lowest layer first."""
        latest = self._latest

        def source(padded: Costs, window: Box) -> None:
            for layer in layers:
                layer.apply(latest[0], padded, window)

        reach = max(layer.reach for layer in layers)
        field = CostField(self.grid.occupancy.shape, 1.0, source, reach)
        field.one_way = self._site_layer.site.one_way
        return field

    def look_at(self, working_map: WorkingMap) -> None:
        """Take the obstacles and the rules of a map. Fields must be told what changed."""
        self._site_layer.site = working_map.site
        self.traffic = working_map.site.traffic
        self.field.one_way = working_map.site.one_way
        head_start = self.radius - _HAIRLINE / 2
        self.obstacles = obstacles_of(working_map.values, self._settings, head_start, self.watch)
        self._latest[:] = [self.obstacles]

    def snapshot(self) -> "ConfigurationSpace":
        """Return a space that goes on looking at today's obstacles, for any thread."""
        twin = copy.copy(self)
        twin.watch = new_watch()
        twin.obstacles = self.obstacles._replace(watch=twin.watch)
        return twin

    def clearance(self, a: Point, b: Point) -> float:
        """Return the least distance from the segment a-b to an obstacle, capped at `radius`."""
        return clearance(self.obstacles, a, b, self.radius, 0.0)

    def is_clear(self, a: Point, b: Point) -> bool:
        """Whether the robot can move in a straight line from a to b."""
        return self.clearance(a, b) >= self.radius

    def unknown_under(self, body: Body, pose: Pose, deadline: Deadline) -> Stencil | None:
        """Return the cells that block a body at a pose by being unknown, if any do."""
        left, bottom, right, top = self.field.around(pose[:2], body.circumscribed_radius + 1)
        values = self.obstacles.values
        if min(self.obstacles.highest, values[bottom:top, left:right].max()) < UNKNOWN_BYTE:
            return None
        under = swept_cells(body, np.array([pose]), _UNDER, deadline)
        left = max(under.left, 0)
        bottom = max(under.bottom, 0)
        right = min(under.left + under.mask.shape[1], self.field.columns)
        top = min(under.bottom + under.mask.shape[0], self.field.rows)
        unknown = values[bottom:top, left:right] == UNKNOWN_BYTE
        unknown &= under.part(left, bottom, right, top)
        return Stencil(left, bottom, unknown) if unknown.any() else None
