"""What each method of searching a fixed graph provides."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.search.network.adjacency import Costs, Nodes

Path = NDArray[np.int32]


class Router(ABC):
    """Answers queries on nodes that are known to exist, for one thread at a time.

    Where there is no path, the cost is infinite and the path is empty.
    """

    method: str

    @abstractmethod
    def find(self, source: int, target: int) -> tuple[float, int, Path]:
        """Return the cost, the nodes expanded, and a path that the next query may overwrite."""

    @abstractmethod
    def matrix(self, sources: Nodes, targets: Nodes, deadline: Deadline) -> Costs:
        """Return the cost from each source to each target."""

    def costs(self, sources: Nodes, targets: Nodes, deadline: Deadline) -> Costs:
        """Return the cost of each pair."""
        costs = np.empty(len(sources))
        for pair, ends in enumerate(zip(sources.tolist(), targets.tolist(), strict=True)):
            deadline.check()
            costs[pair] = self.find(*ends)[0]
        return costs

    def paths(self, sources: Nodes, targets: Nodes, deadline: Deadline) -> list[Path]:
        """Return the path of each pair."""
        paths = []
        for ends in zip(sources.tolist(), targets.tolist(), strict=True):
            deadline.check()
            paths.append(self.find(*ends)[2].copy())
        return paths
