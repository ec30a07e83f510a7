"""The nodes of a path in a hierarchy: list its upward edges from each end, and unpack shortcuts."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import inlined, kernel
from astar_planner.search.network.adjacency import BACKWARD, FORWARD, Nodes
from astar_planner.search.network.dijkstra import reverse
from astar_planner.search.network.hierarchy import Hierarchy, lowest_of_core
from astar_planner.search.network.labels import ROOT, Search
from astar_planner.search.network.router import Path
from astar_planner.search.network.upward import connect

Scratch = NDArray[np.int32]
_RISING, _FALLING, _PLACES = range(3)


def new_scratch(nodes: int) -> Scratch:
    """Return rows for each end's edges, and for the place of each node in the path."""
    # The falling row is also the stack of edges to unpack: two climbs and a shortcut's depth.
    return np.zeros((3, 3 * nodes), np.int32)


@kernel
def find_path(
    hierarchy: Hierarchy, search: Search, scratch: Scratch, source: int, target: int, path: Path
) -> tuple[float, int, int]:
    """Write a path. Return its cost, the states expanded, and its length."""
    cost, expanded, entry_rank, exit_rank = connect(hierarchy, search, source, target)
    if cost == np.inf:
        return cost, expanded, 0
    rising = scratch[_RISING]
    falling = scratch[_FALLING]
    rises = _edges_up_to(search, 2 * entry_rank + FORWARD, rising)
    falls = _edges_up_to(search, 2 * exit_rank + BACKWARD, falling)
    # Across the core, the lower end takes the step that the table was built from.
    while entry_rank != exit_rank:
        if entry_rank < exit_rank:
            entry_rank, rising[rises] = _step(hierarchy, entry_rank, exit_rank, FORWARD)
            rises += 1
        else:
            exit_rank, falling[falls] = _step(hierarchy, exit_rank, entry_rank, BACKWARD)
            falls += 1
    for index in range(rises):
        falling[falls + index] = rising[rises - 1 - index]
    path[0] = source
    return cost, expanded, _unpack(hierarchy, falling, falls + rises, scratch[_PLACES], path)


@kernel
def find_paths(
    hierarchy: Hierarchy,
    search: Search,
    scratch: Scratch,
    pairs: tuple[Nodes, Nodes],
    paths: Path,
    ends: Nodes,
) -> int:
    """Write paths end to end while any would fit, and where each ends. Return how many."""
    sources, targets = pairs
    end = 0
    for pair in range(len(sources)):
        if end + len(hierarchy.ranks) > len(paths):
            return pair
        end += find_path(hierarchy, search, scratch, sources[pair], targets[pair], paths[end:])[2]
        ends[pair] = end
    return len(sources)


@inlined
def _edges_up_to(search: Search, state: int, edges: Path) -> int:
    count = 0
    while search.labels[state]["parent"] != ROOT:
        edges[count] = search.labels[state]["edge"]
        count += 1
        state = search.labels[state]["parent"]
    reverse(edges, count)
    return count


@inlined
def _step(hierarchy: Hierarchy, rank: int, other: int, direction: int) -> tuple[int, int]:
    """Return the next rank on the cheapest way between `rank` and a higher one, and the edge."""
    lowest = lowest_of_core(hierarchy)
    state = 2 * rank + direction
    least = np.inf
    best = hierarchy.first[state]
    for index in range(hierarchy.first[state], hierarchy.first[state + 1]):
        via = hierarchy.arcs[index]["state"] >> 1
        tail, head = (via, other) if direction == FORWARD else (other, via)
        total = hierarchy.arcs[index]["cost"] + hierarchy.table[tail - lowest, head - lowest]
        if total < least:
            least = total
            best = index
    return hierarchy.arcs[best]["state"] >> 1, hierarchy.arcs[best]["edge"]


@inlined
def _unpack(hierarchy: Hierarchy, stack: Path, depth: int, places: Path, path: Path) -> int:
    """Extend a path of one node by the edges of a stack, and return its length."""
    places[path[0]] = 0
    length = 1
    while depth:
        depth -= 1
        edge = stack[np.uint64(depth)]
        while edge >= 0:
            stack[np.uint64(depth)] = hierarchy.halves[edge, 1]
            depth += 1
            edge = hierarchy.halves[edge, 0]
        node = ~edge
        place = places[node]
        # A cycle that costs nothing is cut out. A place from an earlier path fails this test.
        if path[np.uint64(min(place, length - 1))] == node:
            length = place + 1
        else:
            places[node] = length
            path[np.uint64(length)] = node
            length += 1
    return length
