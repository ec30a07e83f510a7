"""What is worked out ahead to speed up searches, and how it is kept true when costs change."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import numpy as np

from astar_planner.collision.regions import Labels, label_passable
from astar_planner.core.boxes import NOWHERE, area_of, cells_in, joined, moved_within, tiles_in
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Box, Cell
from astar_planner.costmap.cost_field import CostField
from astar_planner.search.grid.cost_floor import CostFloor
from astar_planner.search.grid.graph import Graph, graph_of, index_of
from astar_planner.search.grid.heuristics import cost_past_the_box
from astar_planner.search.grid.landmarks import fits_the_budget, landmark_tables
from astar_planner.search.grid.regions import Regions
from astar_planner.search.grid.tiles import Surveyor

# One change that blocks this share of the cells is another map, not people on the same one.
_SHARE_OF_A_NEW_MAP = 0.05


@dataclass
class _Renewal:
    """Landmarks that are being measured, and where the floor has fallen since that began."""

    cheapened: Box = NOWHERE


class Prepared:
    """A field's `graph` with any landmarks, and its regions if they are known.

    The landmarks hold for every cost that is not below the floor, except in `graph.cheapened`.
    """

    def __init__(self, field: CostField, *, diagonal: bool) -> None:
        self.graph = graph_of(field, diagonal)
        self.surveyor = Surveyor(field)
        self._field = field
        self._regions: Regions | None = None
        self._floor: CostFloor | None = None
        self._renewal: _Renewal | None = None
        self._suits_the_map = False
        self._version = 0

    def graph_towards(self, goal: Cell) -> Graph:
        """Return the graph, with what its heuristic needs to know of one goal."""
        graph = self.graph
        if graph.cheapened == NOWHERE:
            return graph
        return graph._replace(past_cheapened=cost_past_the_box(graph, index_of(graph, goal)))

    def may_join(self, a: Cell, b: Cell) -> bool:
        """Whether a route may join two free cells, as far as is known without a search."""
        return self._regions is None or self._regions.may_join(a, b)

    def regions(self, deadline: Deadline) -> Labels:
        """Return [row, column]: a number that free cells share just if they are connected."""
        if self._regions is None or not self._regions.is_exact:
            self._field.whole(deadline)
            # Diagonals connect nothing new, since they need the cells beside them.
            self._regions = Regions(label_passable(self._field.padded, deadline))
        return self._regions.labels[1:-1, 1:-1]

    def renew(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Bring the landmarks and the regions up to date, while changes go on.

        It works on a copy of the costs, and touches the field only while it holds `lock`.
        """
        with lock:
            is_current = self._suits_the_map and self.graph.cheapened == NOWHERE
        if not is_current:
            self._field.fill_in_turns(deadline, lock)
            self._renew_landmarks(deadline, lock)
        for tile_y, tile_x in np.argwhere(~self.graph.surveyed).tolist():
            deadline.check()
            with lock:
                self.surveyor.survey(self.graph, tile_x, tile_y)
        with lock:
            version = self._version
            if self._regions and self._regions.is_exact:
                return
        labels = label_passable(self._field.snapshot(deadline, lock), deadline)
        with lock:
            if version == self._version:
                self._regions = Regions(labels)

    def _renew_landmarks(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        with lock:
            self._field.whole()  # changes may have undone a few tiles
            if self._floor is None or not self._suits_the_map:
                self._floor = CostFloor(self._field)
            floor = self._floor
            floor.grow_older()
            renewal = self._renewal = _Renewal()
            version = self._version
        costs = floor.snapshot(deadline, lock)
        labels = label_passable(costs, deadline)
        with lock:
            if version == self._version and floor.is_the_present:
                self._regions = Regions(labels)
            graph = self.graph._replace(costs=costs.ravel())
        tables = landmark_tables(graph, labels.ravel(), deadline)
        with lock:
            if renewal is self._renewal:
                self.graph = self.graph._replace(landmarks=tables, cheapened=renewal.cheapened)
                self._suits_the_map = True

    def refresh(self, changes: list[Box]) -> None:
        """Have the field redo what its source changed in some boxes."""
        field = self._field
        boxes = [field.affected_by(change) for change in changes]
        self._version += 1
        self.graph = self.graph._replace(one_way=field.one_way.ravel())
        if self._regions is None and self._floor is None:
            for box in boxes:
                field.forget(box)
            return
        newly_blocked = 0
        for box, (old, new) in zip(boxes, field.redo(boxes), strict=True):
            self._regions = self._regions and self._regions.after(box, new)
            if self._floor:
                newly_blocked += int(np.count_nonzero((new == np.inf) > (old == np.inf)))
                self._note_fall(self._floor.follow(box, old, new))
        for box in boxes if self.graph.landmarks.size else ():
            for tile_x, tile_y in tiles_in(field.grown(box, 1)):
                self.surveyor.survey(self.graph, tile_x, tile_y)
        if newly_blocked > _SHARE_OF_A_NEW_MAP * field.padded.size:
            self.expect_to_last()

    def expect_to_last(self) -> None:
        """Have the next renewal measure the costs as it finds them. Till then, all stays valid."""
        self._renewal = None
        self._suits_the_map = False

    def inherit(self, old: "Prepared", dx: int, dy: int) -> None:
        """Take over the landmarks of a map whose cell (0, 0) is this new one's (dx, dy)."""
        field = self._field
        size = field.columns, field.rows
        shared = moved_within((0, 0, old._field.columns, old._field.rows), dx, dy, *size)
        count = old.graph.landmarks.shape[1]
        is_worth_it = count and 2 * area_of(shared) > area_of((0, 0, *size))
        if not (old._floor and is_worth_it and fits_the_budget(field.padded.size, count)):
            return
        there = moved_within(shared, -dx, -dy, old._field.columns, old._field.rows)
        assumed = np.full((field.rows, field.columns), np.inf, np.float32)
        assumed[cells_in(shared)] = old._floor.within(there)
        floor = CostFloor(field)
        cheapened = floor.follow((0, 0, *size), assumed, field.whole())
        cheapened = joined(cheapened, moved_within(old.graph.cheapened, dx, dy, *size))
        if 2 * area_of(cheapened) > area_of(shared):
            return
        tables = np.zeros((*field.padded.shape, count), old.graph.landmarks.dtype)
        old_tables = old.graph.landmarks.reshape(*old._field.padded.shape, count)
        tables[1:-1, 1:-1][cells_in(shared)] = old_tables[1:-1, 1:-1][cells_in(there)]
        self.graph = self.graph._replace(landmarks=tables.reshape(-1, count), cheapened=cheapened)
        self._floor = floor
        self._suits_the_map = old._suits_the_map

    @contextmanager
    def for_now(self, change: Box, deadline: Deadline) -> Iterator[None]:
        """Follow a change to the field's source that is undone when the block ends."""
        box = self._field.affected_by(change)
        graph = self.graph
        regions = self._regions
        with self._field.set_aside(box, deadline):
            try:
                self._cheapen(box)
                self._regions = regions and Regions(regions.labels, is_exact=False, opened=box)
                yield
            finally:
                self.graph = graph
                self._regions = regions

    def _note_fall(self, box: Box) -> None:
        if box != NOWHERE:
            self._cheapen(box)
            if self._renewal:
                self._renewal.cheapened = joined(self._renewal.cheapened, box)

    def _cheapen(self, box: Box) -> None:
        if self.graph.landmarks.size:
            self.graph = self.graph._replace(cheapened=joined(self.graph.cheapened, box))
