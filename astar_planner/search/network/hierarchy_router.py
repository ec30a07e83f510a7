"""Queries of a contraction hierarchy. They take microseconds, so batches stay in the kernels."""

from functools import cached_property, partial
from typing import Any

import numba
import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.search.network.adjacency import Costs, Nodes, offsets_of
from astar_planner.search.network.hierarchy import Hierarchy
from astar_planner.search.network.labels import new_search
from astar_planner.search.network.router import Path, Router
from astar_planner.search.network.unpacking import find_path, find_paths, new_scratch
from astar_planner.search.network.upward import climb_to, matrix_rows, pair_costs

_QUERY_SIZE = 64
"""Roughly the values that a query works on, to size the slices between looks at the deadline."""
_PATH_BUFFER = 1 << 17
_TARGETS_AT_ONCE = 4096


class HierarchyRouter(Router):
    """The fastest, where the graph has a hierarchy as roads do."""

    method = "hierarchy"

    def __init__(self, hierarchy: Hierarchy) -> None:
        nodes = len(hierarchy.ranks)
        self._hierarchy = hierarchy
        self._search = new_search(2 * nodes, len(hierarchy.arcs))
        self._scratch = new_scratch(nodes)
        self._paths = np.empty(nodes + _PATH_BUFFER, np.int32)

    @cached_property
    def _find(self) -> Any:
        """The kernel's own entry: numba takes longer to type these arguments than to search."""
        fixed = self._hierarchy, self._search, self._scratch
        signature = tuple(map(numba.typeof, (*fixed, 0, 0, self._paths)))
        return partial(find_path.compile(signature), *fixed)  # type: ignore[attr-defined]

    def find(self, source: int, target: int) -> tuple[float, int, Path]:
        cost, expanded, length = self._find(source, target, self._paths)
        return cost, expanded, self._paths[:length]

    def costs(self, sources: Nodes, targets: Nodes, deadline: Deadline) -> Costs:
        costs = np.empty(len(sources))
        for part in deadline.slices(len(sources), _QUERY_SIZE):
            pair_costs(self._hierarchy, self._search, sources[part], targets[part], costs[part])
        return costs

    def paths(self, sources: Nodes, targets: Nodes, deadline: Deadline) -> list[Path]:
        paths: list[Path] = []
        ends = np.empty(1024, np.int64)
        while len(paths) < len(sources):
            deadline.check()
            part = slice(len(paths), len(paths) + len(ends))
            pairs = sources[part], targets[part]
            count = find_paths(
                self._hierarchy, self._search, self._scratch, pairs, self._paths, ends
            )
            stops = ends[:count].tolist()
            nodes = self._paths[: stops[-1]].copy()
            paths += [nodes[begin:end] for begin, end in zip([0, *stops], stops, strict=False)]
        return paths

    def matrix(self, sources: Nodes, targets: Nodes, deadline: Deadline) -> Costs:
        costs = np.empty((len(sources), len(targets)))
        for column in range(0, len(targets), _TARGETS_AT_ONCE):
            columns = slice(column, column + _TARGETS_AT_ONCE)
            climbs = self._climbs_to(targets[columns], deadline)
            width = len(targets[columns])
            for rows in deadline.slices(len(sources), _QUERY_SIZE + width):
                block = np.empty((len(sources[rows]), width))
                matrix_rows(self._hierarchy, self._search, sources[rows], climbs, block)
                costs[rows, columns] = block
        return costs

    def _climbs_to(self, targets: Nodes, deadline: Deadline) -> tuple[Nodes, Path, Costs]:
        search = self._search
        labelled = search.labels["distance"]
        states = []
        distances = []
        for target in targets.tolist():
            deadline.check()
            climb_to(self._hierarchy, search, target)
            states.append(search.reached[: search.size[0]].copy())
            distances.append(labelled[states[-1]])
        first = offsets_of(np.array([len(climb) for climb in states]))
        return first, np.concatenate(states), np.concatenate(distances)
