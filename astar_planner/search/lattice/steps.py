"""The compiled A* loop over motion primitives. It runs the perimeter and the main search."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.collision.obstacles import NO_VALUE
from astar_planner.core.kernels import inlined, kernel
from astar_planner.costmap.proximity import outline_surcharge
from astar_planner.robot.primitive_table import PrimitiveTable
from astar_planner.search.lattice.guide import GuideCosts, cost_to_go
from astar_planner.search.lattice.nodes import (
    Nodes,
    is_ready,
    least_clearance,
    spans_are_clear,
    track_is_allowed,
)
from astar_planner.search.lattice.tree import CLOSED, REOPENED, SPARE, Tree, claim, item_of
from astar_planner.search.queue import Queue, is_full, least_key, pop, push
from astar_planner.search.slices import (
    FINISHED,
    NEEDS_GUIDE,
    NEEDS_ROOM,
    NEEDS_TILE,
    OPTIMALITY_GAP,
    PAUSED,
)

PERIMETER, MAIN = range(2)
PROGRESS = np.dtype(
    [
        ("limit", "f8"),  # the search ends at this key; MAIN lowers it as it finds routes
        ("front", "f8"),  # the least key before the last removal
        ("expanded", "i8"),
        ("last", "i8"),  # it pauses when it has expanded so many
        ("pending", "i8"),  # after NEEDS_TILE, the item whose node must be filled; else 0
        ("meeting", "i8"),  # the item at which the best route yet meets the perimeter
    ]
)


class Role(NamedTuple):
    """What a search is for, and what it may consult."""

    kind: int
    weight: float
    perimeter: Tree
    guide: GuideCosts
    horizon: float
    """The guide's."""


@inlined
def _estimate(nodes: Nodes, role: Role, node: int) -> tuple[float, bool]:
    """Return a lower bound on the cost still to come, and whether it can rise no further."""
    if role.kind == PERIMETER or role.weight == 0:
        return 0.0, True
    estimate, settled = cost_to_go(nodes, role.guide, role.horizon, node)
    return role.weight * estimate, settled


@inlined
def _offer(
    nodes: Nodes, role: Role, tree: Tree, queue: Queue, state: Any, way: tuple[int, int, int, float]
) -> None:
    """Record a cheaper `way`, which is (node, state, move, cost), and queue it."""
    node, target, move, cost = way
    item = claim(tree, node, target)
    visit = tree.visits[np.uint64(item)]
    if visit["status"] == CLOSED:
        if role.weight > 1:
            return  # a consistent estimate keeps the weight's bound without reopening
        visit["status"] = REOPENED
    visit["cost"] = cost
    visit["move"] = move
    if role.kind == MAIN:
        rest = role.perimeter.visits[np.uint64(item_of(role.perimeter, node, target))]
        if cost + rest["cost"] < state["limit"]:
            state["limit"] = (cost + rest["cost"]) * (1 - OPTIMALITY_GAP)
            state["meeting"] = item
        if rest["status"] == CLOSED:
            return
    key = cost + _estimate(nodes, role, node)[0]
    if key < np.inf:
        push(queue, item, key, _is_exact(role) or visit["status"] == REOPENED)


@inlined
def _is_exact(role: Role) -> bool:
    return role.kind == PERIMETER or role.weight > 1


@kernel
def advance(
    nodes: Nodes,
    table: PrimitiveTable,
    role: Role,
    tree: Tree,
    queue: Queue,
    progress: NDArray[Any],
    seeds: NDArray[Any],
    removals: int,
) -> int:
    """Add `seeds`, then make up to `removals` from the queue."""
    state = progress[0]
    for seed in range(len(seeds)):
        node = int(seeds[seed]["node"])
        target = int(seeds[seed]["state"])
        cost = seeds[seed]["cost"]
        if cost < tree.visits[item_of(tree, node, target)]["cost"]:
            _offer(nodes, role, tree, queue, state, (node, target, max(-1 - seed, -32768), cost))
    for _ in range(removals):
        if state["expanded"] >= state["last"]:
            break
        if is_full(queue) or tree.used[0] + SPARE > len(tree.owners):
            return NEEDS_ROOM
        item = state["pending"]
        front = np.inf
        state["pending"] = 0
        if not item:
            front = state["front"] = least_key(queue)
            if front >= state["limit"]:
                return FINISHED
            item = pop(queue, np.inf)
        visit = tree.visits[np.uint64(item)]
        node = int(tree.owners[np.uint64(item >> tree.shift)])
        if visit["status"] == CLOSED:
            continue
        estimate, settled = _estimate(nodes, role, node)
        key = visit["cost"] + estimate
        if role.kind == MAIN and key >= state["limit"]:
            continue
        slack = 1e-9 * key if _is_exact(role) else 2 * queue.state[0]["width"]
        risen = role.kind == MAIN and key > front + slack
        if risen or not settled:
            push(queue, item, key, _is_exact(role))
            if risen:
                continue
            return NEEDS_GUIDE
        if not is_ready(nodes, node):
            # It keeps its turn, so that the route does not depend on what was filled before.
            state["pending"] = item
            return NEEDS_TILE
        visit["status"] = CLOSED
        state["expanded"] += 1
        source = item & ((1 << tree.shift) - 1)
        for number in range(table.first[source], table.first[source + 1]):
            move = table.moves[np.uint64(number)]
            end = node + move["x"] + move["y"] * nodes.stride
            if not 0 <= end < len(tree.slots):
                continue
            known = tree.visits[np.uint64(item_of(tree, end, move["target"]))]["cost"]
            if visit["cost"] + move["least"] >= known - 1e-9:
                continue  # most moves end here, without a look at the map
            price, clearance = follow(nodes, table, move, node)
            cost = visit["cost"] + price
            if cost < known - 1e-9:
                cost += body_cost(nodes, table, move, node, clearance)
                if cost < known - 1e-9:
                    way = end, int(move["target"]), number, cost
                    _offer(nodes, role, tree, queue, state, way)
    return PAUSED


@inlined
def body_cost(nodes: Nodes, table: PrimitiveTable, move: Any, node: int, clearance: float) -> float:
    """Return what a move's nearness to obstacles costs; infinite if it is not clear or allowed.

    `clearance` is the least along its chain. Cells are read only if no clearance vouches for them.
    """
    track = table.marks[move["first_mark"] : move["last_mark"]]
    if len(nodes.traffic.rule_of) and not track_is_allowed(nodes, node, track):
        return np.inf
    is_clear = clearance > move["clearance"]
    cost = 0.0
    if clearance < move["outline_reach"] + nodes.proximity.band and move["travel"]:
        gap = least_clearance(nodes, node, table.probes[move["first_probe"] : move["last_probe"]])
        is_clear |= gap > move["probe_clearance"]
        circle_gap = clearance - nodes.inscribed_radius
        cost = move["travel"] * outline_surcharge(nodes.proximity, gap, circle_gap)
    first = move["first_centre_span"] if is_clear else move["first_span"]
    last = move["first_centre_span"] if nodes.obstacles.inscribed == NO_VALUE else move["last_span"]
    return (
        cost if first == last or spans_are_clear(nodes, node, table.spans[first:last]) else np.inf
    )


@inlined
def follow(nodes: Nodes, table: PrimitiveTable, move: Any, node: int) -> tuple[float, float]:
    """Return a move's cost, and the least clearance along its chain."""
    here = nodes.values[np.uint64(node)]
    before = np.float64(here["cost"])
    clearance = here["clearance"]
    total = 0.0
    for index in range(move["first_step"], move["last_step"]):
        step = table.steps[np.uint64(index)]
        end = node + step["x"] + step["y"] * nodes.stride
        value = nodes.values[np.uint64(end)]
        total += step["length"] * (before + value["cost"])
        before = np.float64(value["cost"])
        clearance = min(clearance, value["clearance"])
        if before == np.inf:
            break
    return move["factor"] * total / 2 + move["extra"], clearance
