"""A site's rules, which are its zones and its keepout mask, laid onto one map's cells."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.boxes import NOWHERE, boxes_around, cells_in
from astar_planner.core.grid_map import OCCUPIED, GridMap
from astar_planner.core.units import Box
from astar_planner.core.zone import Zone
from astar_planner.costmap.cost_field import Costs
from astar_planner.costmap.keepout import laid_over
from astar_planner.costmap.one_way import barred_moves, is_slanted, thick_enough
from astar_planner.costmap.traffic import NO_TRAFFIC, Traffic
from astar_planner.costmap.zone_cells import box_of, cells_of
from astar_planner.errors import InvalidInputError

_GREATEST_FACTOR = 1e6
_MOST_RULES = np.iinfo(np.uint16).max


class Rules(NamedTuple):
    """What holds on every map of a site."""

    zones: tuple[Zone, ...] = ()
    mask: GridMap | None = None


class Site:
    """Rules on one geometry. It never changes. Arrays are [row, column], and None if not needed.

    Attributes:
        kept_out: The cells that overlap a keepout zone, or a mask cell of `threshold` or more.
        one_way: As in `CostField`.
    """

    def __init__(
        self, grid: GridMap, rules: Rules, threshold: int, earlier: "Site | None" = None
    ) -> None:
        self.rules = rules
        self.threshold = threshold
        self.kept_out: NDArray[np.bool_] | None = None
        self.traffic = NO_TRAFFIC
        self.one_way = np.zeros(0, np.uint8)
        self._grid = grid
        self._factors: Costs | None = None
        self._mask: NDArray[np.int8] | None = None
        if earlier and earlier.rules.mask is rules.mask:
            self._mask = earlier._mask
        elif rules.mask is not None:
            self._mask = laid_over(grid, rules.mask, threshold)
        if self._mask is not None:
            self.kept_out = self._mask == OCCUPIED
        self._directions: dict[tuple[float, ...], int] = {(): 0}
        self._zones = [thick_enough(zone, grid.resolution) for zone in rules.zones]
        for zone in self._zones:
            if (box := box_of(zone, grid)) != NOWHERE:
                self._lay(zone, box)
        self._finish_traffic()

    @property
    def can_refuse(self) -> bool:
        """Whether any rule forbids something."""
        return self.kept_out is not None or bool(self.one_way.size)

    def add_costs(self, padded: Costs, window: Box, cost_weight: float) -> None:
        """Lay the mask's costs, and then the zones' factors, over a window of padded costs."""
        left, bottom, right, top = window
        cells = np.s_[max(bottom - 1, 0) : top - 1, max(left - 1, 0) : right - 1]
        if self._mask is not None:
            padded[1:-1, 1:-1][cells] += self._mask[cells] * np.float32(cost_weight / OCCUPIED)
        if self._factors is not None:
            padded[1:-1, 1:-1][cells] *= np.maximum(self._factors[cells], 1)

    def changes_since(self, earlier: "Site") -> list[Box]:
        """Return boxes around the cells whose rules differ from those of the same geometry.

        `one_way` may also differ one cell beyond them, which is within every field's reach.
        """
        ours = Counter(self._zones)
        theirs = Counter(earlier._zones)
        boxes = [box_of(zone, self._grid) for zone in (ours - theirs) + (theirs - ours)]
        if self._mask is not earlier._mask:
            new, old = (0 if site._mask is None else site._mask for site in (self, earlier))
            boxes += boxes_around(np.not_equal(new, old), 0, 0)
        return [box for box in boxes if box != NOWHERE]

    def _lay(self, zone: Zone, box: Box) -> None:
        shape = self._grid.occupancy.shape
        cells = cells_of(zone, self._grid, box, overlapped=zone.keepout)
        if zone.keepout:
            self.kept_out = np.zeros(shape, np.bool_) if self.kept_out is None else self.kept_out
            self.kept_out[cells_in(box)] |= cells
        if zone.cost is not None:
            # 0 stands for 1, so memory is only really taken under the zones.
            self._factors = np.zeros(shape, np.float32) if self._factors is None else self._factors
            factors = self._factors[cells_in(box)]
            factors[cells] = np.minimum(np.maximum(factors[cells], 1) * zone.cost, _GREATEST_FACTOR)
        if zone.direction is not None:
            self._lay_direction(zone.direction - self._grid.origin[2], box, cells)

    def _lay_direction(self, yaw: float, box: Box, cells: NDArray[np.bool_]) -> None:
        rows, columns = self._grid.occupancy.shape
        if not self.one_way.size:
            self.one_way = np.zeros((rows + 2, columns + 2), np.uint8)
            self.traffic = self.traffic._replace(rule_of=np.zeros((rows, columns), np.uint16))
        left, bottom, right, top = box
        self.one_way[bottom : top + 2, left : right + 2] |= barred_moves(yaw, box, cells)
        rule_of = self.traffic.rule_of[cells_in(box)]
        known = list(self._directions)
        with_ours = np.zeros(len(known), np.uint16)
        for rule in np.flatnonzero(np.bincount(rule_of[cells])).tolist():
            yaws = tuple(sorted({*known[rule], yaw}))
            if len(self._directions) >= _MOST_RULES:
                raise InvalidInputError(f"one-way zones overlap in over {_MOST_RULES:,} ways")
            with_ours[rule] = self._directions.setdefault(yaws, len(self._directions))
        rule_of[cells] = with_ours[rule_of[cells]]

    def _finish_traffic(self) -> None:
        if self.one_way.size:
            directions = np.zeros((len(self._directions), max(map(len, self._directions)), 2))
            for rule, yaws in enumerate(self._directions):
                directions[rule, : len(yaws)] = np.column_stack([np.cos(yaws), np.sin(yaws)])
            may_drift = np.array([all(map(is_slanted, yaws)) for yaws in self._directions])
            self.traffic = Traffic(self.traffic.rule_of, directions, may_drift)
