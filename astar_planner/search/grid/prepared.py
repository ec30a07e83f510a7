"""What is worked out ahead to speed up searches, and how it is kept true when costs change."""

import threading

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from astar_planner.cspace.field import Box, CostField
from astar_planner.deadline import Deadline
from astar_planner.search.grid.cells import NOWHERE, graph_of
from astar_planner.search.grid.landmarks import landmark_tables


class Prepared:
    """A field's `graph` with any landmarks, and its `regions` if they are known. Thread-safe."""

    def __init__(self, field: CostField, diagonal: bool) -> None:
        self.graph = graph_of(field, diagonal)
        self.regions: NDArray[np.int32] | None = None
        self._field, self._lock = field, threading.Lock()
        self._version = 0  # work that began before a refresh is thrown away

    def label_regions(self, deadline: Deadline) -> NDArray[np.int32]:
        """Return a number for each cell, which is the same where cells are connected."""
        with self._lock:
            regions, version = self.regions, self._version
        if regions is None:
            self._field.whole(deadline)
            # Diagonals connect nothing new, since they need the cells beside them.
            regions = ndimage.label(self._field.padded < np.inf)[0].ravel()
            with self._lock:
                if version == self._version:
                    self.regions = regions
        return regions

    def measure_landmarks(self, deadline: Deadline) -> bool:
        """Bring the regions and the landmarks up to date. Return whether there are new ones."""
        with self._lock:
            version = self._version
        regions = self.label_regions(deadline)
        if self.graph.landmarks.size and self.graph.eased == NOWHERE:
            return False
        tables = landmark_tables(self.graph, regions, deadline)
        with self._lock:
            if version == self._version:
                self.graph = self.graph._replace(landmarks=tables, eased=NOWHERE)
            return version == self._version

    def refresh(self, changes: list[Box]) -> None:
        """Have the field redo what its source changed in some boxes.

        Rising costs leave the data valid. Falling ones limit the landmarks' bound and, if they
        free a cell, void the regions.
        """
        field, boxes = self._field, [self._field.affected_by(change) for change in changes]
        with self._lock:
            self._version += 1
            if self.regions is None and not self.graph.landmarks.size:
                for box in boxes:
                    field.forget(box)
                return
            for box, (old, new) in zip(boxes, field.redo(boxes), strict=True):
                fell = new < old
                if (old[fell] == np.inf).any():
                    self.regions = None
                if fell.any():
                    self.graph = self.graph._replace(eased=_around_both(self.graph.eased, box))


def _around_both(eased: Box, box: Box) -> Box:
    if eased == NOWHERE:
        return box
    (left, bottom), (right, top) = map(min, eased[:2], box[:2]), map(max, eased[2:], box[2:])
    return left, bottom, right, top
