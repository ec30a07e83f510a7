"""The cost of a path in a hierarchy: climb from both ends, and meet, or cross the core."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import inlined, kernel
from astar_planner.search.network.adjacency import BACKWARD, FORWARD, Costs, Nodes
from astar_planner.search.network.hierarchy import Hierarchy, lowest_of_core
from astar_planner.search.network.labels import ROOT, Search, clear, enqueue, label, take
from astar_planner.search.queue import EMPTY


@kernel
def climb(hierarchy: Hierarchy, search: Search, node: int, direction: int) -> int:
    """Label all that lies above a node, as far as the core's edge. Return the states expanded."""
    core = 2 * lowest_of_core(hierarchy)
    root = 2 * hierarchy.ranks[node] + direction
    label(search, root, 0.0, ROOT, 0)
    state = root if root < core else EMPTY
    expanded = 0
    while state != EMPTY:
        distance = search.labels[state]["distance"]
        if not _is_stalled(hierarchy, search, state, distance):
            expanded += 1
            for index in range(hierarchy.first[state], hierarchy.first[state + 1]):
                arc = hierarchy.arcs[np.uint64(index)]
                total = distance + arc["cost"]
                if total < search.labels[np.uint64(arc["state"])]["distance"]:
                    label(search, arc["state"], total, state, arc["edge"])
                    if arc["state"] < core:
                        enqueue(search, arc["state"], total)
        state = take(search)
    return expanded


@inlined
def _is_stalled(hierarchy: Hierarchy, search: Search, state: int, distance: float) -> bool:
    """Stall-on-demand: no cheapest path climbs by a node that is nearer from above."""
    for index in range(hierarchy.first[state ^ 1], hierarchy.first[(state ^ 1) + 1]):
        arc = hierarchy.arcs[np.uint64(index)]
        if search.labels[np.uint64(arc["state"] ^ 1)]["distance"] + arc["cost"] < distance:
            return True
    return False


@kernel
def connect(
    hierarchy: Hierarchy, search: Search, source: int, target: int
) -> tuple[float, int, int, int]:
    """Return the cost, the states expanded, and the ranks at which the two climbs are joined."""
    clear(search)
    expanded = climb(hierarchy, search, source, FORWARD)
    middle = search.size[0]
    expanded += climb(hierarchy, search, target, BACKWARD)
    lowest = lowest_of_core(hierarchy)
    least = np.inf
    entry_rank = 0
    exit_rank = 0
    # The backward states in the core are gathered at the front of their part of the list.
    exits = middle
    for index in range(middle, search.size[0]):
        state = search.reached[index]
        total = search.labels[state]["distance"] + search.labels[state ^ 1]["distance"]
        if total < least:
            least = total
            entry_rank = exit_rank = state >> 1
        if state >> 1 >= lowest:
            search.reached[index] = search.reached[exits]
            search.reached[exits] = state
            exits += 1
    for index in range(middle):
        entry = search.reached[index]
        distance = search.labels[entry]["distance"]
        if entry >> 1 < lowest or distance >= least:
            continue
        row = hierarchy.table[(entry >> 1) - lowest]
        # Unsigned indices spare the hottest loop its tests for negative ones.
        for other in range(middle, exits):
            state = search.reached[np.uint64(other)]
            across = row[np.uint64((state >> 1) - lowest)]
            total = distance + across + search.labels[np.uint64(state)]["distance"]
            if total < least:
                least = total
                entry_rank = entry >> 1
                exit_rank = state >> 1
    return least, expanded, entry_rank, exit_rank


@kernel
def pair_costs(
    hierarchy: Hierarchy, search: Search, sources: Nodes, targets: Nodes, costs: Costs
) -> None:
    """Write the cost of each pair."""
    for pair in range(len(sources)):
        costs[pair] = connect(hierarchy, search, sources[pair], targets[pair])[0]


@kernel
def climb_to(hierarchy: Hierarchy, search: Search, target: int) -> None:
    """Run the backward half of a query alone."""
    clear(search)
    climb(hierarchy, search, target, BACKWARD)


@kernel
def matrix_rows(
    hierarchy: Hierarchy,
    search: Search,
    sources: Nodes,
    climbs: tuple[Nodes, NDArray[np.int32], Costs],
    costs: Costs,
) -> None:
    """Write the cost from each source to each target.

    `climbs` holds the targets' climbs end to end: where each begins, the states, their distances.
    """
    first, states, distances = climbs
    lowest = lowest_of_core(hierarchy)
    for row in range(len(sources)):
        clear(search)
        climb(hierarchy, search, sources[row], FORWARD)
        for index in range(search.size[0]):
            entry = search.reached[index]
            # An entry that another has reached across the core adds nothing.
            if entry >> 1 >= lowest and search.labels[entry]["parent"] < 2 * lowest:
                _cross_core(hierarchy, search, entry)
        for column in range(len(first) - 1):
            least = np.inf
            for index in range(first[column], first[column + 1]):
                least = min(least, search.labels[states[index] ^ 1]["distance"] + distances[index])
            costs[row, column] = least


@inlined
def _cross_core(hierarchy: Hierarchy, search: Search, entry: int) -> None:
    lowest = lowest_of_core(hierarchy)
    distance = search.labels[entry]["distance"]
    for column in range(len(hierarchy.table)):
        state = 2 * (lowest + column) + FORWARD
        total = distance + hierarchy.table[(entry >> 1) - lowest, column]
        if total < search.labels[state]["distance"]:
            label(search, state, total, entry, 0)
