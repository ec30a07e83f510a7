"""Witness searches: which ways through a node have no equal that avoids it."""

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.kernels import inlined, subkernel
from astar_planner.search.network.adjacency import BACKWARD, FORWARD
from astar_planner.search.network.labels import Search, begin, clear, enqueue, label, take
from astar_planner.search.network.overlay import Overlay, arcs_of
from astar_planner.search.queue import EMPTY, is_full

# A search that is cut short only adds a shortcut that was not needed.
_MOST_SETTLED = 200


@subkernel
def find_shortcuts(overlay: Overlay, search: Search, node: int, pairs: NDArray[np.int64]) -> int:
    """List the (inward, outward) arcs that need a shortcut if `node` goes. Return how many."""
    count = 0
    for inward in arcs_of(overlay, 2 * node + BACKWARD):
        before = overlay.arcs[inward]
        _search_round(overlay, search, before["state"] ^ 1, 2 * node + FORWARD, before["cost"])
        for outward in arcs_of(overlay, 2 * node + FORWARD):
            after = overlay.arcs[outward]
            if search.labels[after["state"]]["distance"] > before["cost"] + after["cost"]:
                pairs[count, 0] = inward
                pairs[count, 1] = outward
                count += 1
    return count


@inlined
def _search_round(overlay: Overlay, search: Search, root: int, avoided: int, toll: float) -> None:
    """Search from `root`, which is `toll` before `avoided`, while a witness may yet be found."""
    clear(search)
    begin(search, root)
    # The dearest way through `avoided` that has no witness, and the state that it leads to.
    limit, farthest = _dearest_unwitnessed(overlay, search, avoided, toll)
    for _ in range(_MOST_SETTLED):
        state = take(search)
        if state == EMPTY or search.labels[state]["distance"] > limit:
            return
        distance = search.labels[state]["distance"]
        overlay.tally[0]["work"] += overlay.runs[state]["size"]
        for index in arcs_of(overlay, state):
            arc = overlay.arcs[index]
            total = distance + arc["cost"]
            if total > limit or arc["state"] == avoided:
                continue
            if total < search.labels[arc["state"]]["distance"]:
                label(search, arc["state"], total, state, arc["edge"])
                if not is_full(search.queue):
                    enqueue(search, arc["state"], total)
                if arc["state"] == farthest:
                    limit, farthest = _dearest_unwitnessed(overlay, search, avoided, toll)


@inlined
def _dearest_unwitnessed(
    overlay: Overlay, search: Search, avoided: int, toll: float
) -> tuple[float, int]:
    dearest = -1.0
    farthest = EMPTY
    overlay.tally[0]["work"] += overlay.runs[avoided]["size"]
    for index in arcs_of(overlay, avoided):
        arc = overlay.arcs[index]
        through = toll + arc["cost"]
        if dearest < through < search.labels[arc["state"]]["distance"]:
            dearest = through
            farthest = arc["state"]
    return dearest, farthest
