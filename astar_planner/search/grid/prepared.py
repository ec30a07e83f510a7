"""What is worked out ahead to speed up searches, and how it is kept true when costs change."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import NamedTuple

import numpy as np

from astar_planner.collision.regions import Labels, label_passable
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Box, Cell
from astar_planner.costmap.cost_field import CostField
from astar_planner.search.grid.graph import NOWHERE, Graph, graph_of, index_of
from astar_planner.search.grid.heuristics import cost_past_the_box
from astar_planner.search.grid.landmarks import landmark_tables


class _Regions(NamedTuple):
    """Labels in the layout of the padded costs. Cells whose labels differ are not connected."""

    labels: Labels
    is_exact: bool = True
    """False once a cell has been blocked, which may have cut a region in two."""
    opened: Box = NOWHERE
    """Cells that may be free for the present, and may so join the regions beside them."""


class Prepared:
    """A field's `graph` with any landmarks, and its regions if they are known."""

    def __init__(self, field: CostField, *, diagonal: bool) -> None:
        self.graph = graph_of(field, diagonal)
        self._regions: _Regions | None = None
        self._field = field
        self._version = 0  # work that began before a refresh is thrown away

    def graph_towards(self, goal: Cell) -> Graph:
        """Return the graph, with what its heuristic needs to know of one goal."""
        graph = self.graph
        if graph.cheapened == NOWHERE:
            return graph
        return graph._replace(past_cheapened=cost_past_the_box(graph, index_of(graph, goal)))

    def may_join(self, a: Cell, b: Cell) -> bool:
        """Whether a route may join two free cells, as far as is known without a search."""
        if self._regions is None:
            return True
        labels, _, opened = self._regions
        ends = {labels[y + 1, x + 1] for x, y in (a, b)}
        if len(ends) == 1 or opened == NOWHERE:
            return len(ends) == 1
        left, bottom, right, top = opened
        beside = labels[bottom : top + 2, left : right + 2]
        return all((beside == label).any() for label in ends)

    def regions(self, deadline: Deadline) -> Labels:
        """Return [row, column]: a number that free cells share just if they are connected."""
        if self._regions is None or not self._regions.is_exact:
            self._field.whole(deadline)
            # Diagonals connect nothing new, since they need the cells beside them.
            self._regions = _Regions(label_passable(self._field.padded, deadline))
        return self._regions.labels[1:-1, 1:-1]

    def renew(self, deadline: Deadline, lock: AbstractContextManager[None]) -> bool:
        """Bring the regions and the landmarks up to date. Return whether there are new landmarks.

        It works on a copy of the costs, and touches the field only while it holds `lock`.
        """
        with lock:
            version = self._version
            graph = self.graph
            regions = self._regions
        has_landmarks = bool(graph.landmarks.size) and graph.cheapened == NOWHERE
        if has_landmarks and regions and regions.is_exact:
            return False
        costs = self._field.snapshot(deadline, lock)
        regions = _Regions(label_passable(costs, deadline))
        with lock:
            if version != self._version:
                return False
            self._regions = regions
        if has_landmarks:
            return False
        labels = regions.labels.ravel()
        tables = landmark_tables(graph._replace(costs=costs.ravel()), labels, deadline)
        with lock:
            if version == self._version:
                self.graph = graph._replace(landmarks=tables, cheapened=NOWHERE)
            return version == self._version

    def refresh(self, changes: list[Box]) -> None:
        """Have the field redo what its source changed in some boxes.

        Rising costs leave the data valid. Falling ones limit the landmarks' bound and, if they
        free a cell, void the regions.
        """
        field = self._field
        boxes = [field.affected_by(change) for change in changes]
        self._version += 1
        if self._regions is None and not self.graph.landmarks.size:
            for box in boxes:
                field.forget(box)
            return
        for box, (old, new) in zip(boxes, field.redo(boxes), strict=True):
            fell = new < old
            if (old[fell] == np.inf).any():
                self._regions = None
            if self._regions and (new[new > old] == np.inf).any():
                self._regions = self._regions._replace(is_exact=False)
            if fell.any():
                self._cheapen(box)

    @contextmanager
    def for_now(self, change: Box, deadline: Deadline) -> Iterator[None]:
        """Follow a change to the field's source that is undone when the block ends."""
        box = self._field.affected_by(change)
        graph = self.graph
        regions = self._regions
        with self._field.set_aside(box, deadline):
            try:
                self._cheapen(box)
                self._regions = regions and _Regions(regions.labels, is_exact=False, opened=box)
                yield
            finally:
                self.graph = graph
                self._regions = regions

    def _cheapen(self, box: Box) -> None:
        if (cheapened := self.graph.cheapened) != NOWHERE:
            left, bottom = map(min, cheapened[:2], box[:2])
            right, top = map(max, cheapened[2:], box[2:])
            box = left, bottom, right, top
        if self.graph.landmarks.size:
            self.graph = self.graph._replace(cheapened=box)
