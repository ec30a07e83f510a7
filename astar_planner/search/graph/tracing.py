"""Looking into the graph search: its steps, and the consistency of a heuristic."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic

from astar_planner.search.graph.adapters import as_neighbors
from astar_planner.search.graph.astar import BestFirst
from astar_planner.search.graph.problem import (
    Budget,
    GoalTest,
    Heuristic,
    Neighbors,
    Node,
    no_estimate,
)
from astar_planner.search.graph.result import path_to


@dataclass(frozen=True)
class Step(Generic[Node]):
    """The search just after one removal."""

    node: Node
    path: list[Node]
    """The best way yet to `node`."""
    frontier: list[tuple[Node, float, float, float]]
    """(node, g, h, f) for each waiting node, the next to be removed first."""
    removals: int
    expanded: int
    discovered: int


def astar_steps(
    start: Node,
    goal: Node | GoalTest[Node],
    neighbors: Neighbors[Node],
    heuristic: Heuristic[Node] = no_estimate,
    priority: Callable[[float, float], float] | None = None,
) -> Iterator[Step[Node]]:
    """Yield each step of `astar`, where f is `priority(g, h)`. It ends at the goal, if at all."""
    search = BestFirst(start, goal, neighbors, heuristic, priority)
    budget = Budget()
    for removals, node in enumerate(search.removals(budget, stepwise=True), 1):
        counts = removals, budget.expanded, len(search.best)
        yield Step(node, path_to(node, search.parents), search.frontier(), *counts)


def check_heuristic(start: Node, neighbors: Neighbors[Node], heuristic: Heuristic[Node]) -> None:
    """Raise `ValueError` naming an edge along which `heuristic` falls by more than its cost.

    Every edge that `start` reaches is looked at, so the graph must be finite.
    """
    neighbors = as_neighbors(neighbors, start)
    waiting = [start]
    seen = {start}
    for node in waiting:
        for neighbor, cost in neighbors(node):
            before = heuristic(node)
            after = heuristic(neighbor)
            if not before <= cost + after + 1e-9 * abs(before):
                raise ValueError(
                    f"the heuristic is inconsistent on the edge {node!r} to {neighbor!r}: "
                    f"it falls from {before:g} to {after:g}, but the edge costs {cost:g}"
                )
            if neighbor not in seen:
                seen.add(neighbor)
                waiting.append(neighbor)
