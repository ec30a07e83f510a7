"""What the searches in plain Python expand. These are counts, the same on every computer."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from astar_planner import DStarLite, ara_star, astar, bidirectional_astar, ida_star, sma_star
from benchmarks.measure import table
from examples.sliding_puzzle import EIGHT_PUZZLE, manhattan_distance, moves

Cell = tuple[int, int]
_SIGHT = 2


class Terrain:
    """A square of 4-connected cells, each of which costs from 1 to 3 to enter."""

    def __init__(self, side: int) -> None:
        costs = np.random.default_rng(0).integers(1, 4, (side, side))
        self.costs = {cell: float(cost) for cell, cost in np.ndenumerate(costs)}
        self.start = side // 4, side // 4
        self.goal = 3 * side // 4, 3 * side // 4

    def beside(self, cell: Cell) -> list[Cell]:
        """Return the cells that share a side with one."""
        x, y = cell
        return [c for c in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)) if c in self.costs]

    def neighbors(self, cell: Cell) -> list[tuple[Cell, float]]:
        """Return the edges out of a cell."""
        return [(other, self.costs[other]) for other in self.beside(cell)]

    def predecessors(self, cell: Cell) -> list[tuple[Cell, float]]:
        """Return the edges into a cell."""
        return [(other, self.costs[cell]) for other in self.beside(cell)]

    def heuristic(self, cell: Cell) -> int:
        """Return a lower bound on the cost to the goal."""
        return steps(cell, self.goal)


def steps(a: Cell, b: Cell) -> int:
    """Return the Manhattan distance."""
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def drive(side: int) -> tuple[int, int]:
    """Return what D* Lite and fresh searches expand, planning whenever an obstacle is seen."""
    land = Terrain(side)
    rng = np.random.default_rng(1)
    hidden = [cell for cell in land.costs if rng.random() < 0.2 and land.heuristic(cell) > 1]
    here = land.start
    search = DStarLite(here, land.goal, land.neighbors, land.predecessors, steps)
    repaired = afresh = 0
    ahead: list[Cell] = []
    while here != land.goal:
        seen = [c for c in hidden if 0 < steps(c, here) <= _SIGHT and land.costs[c] < math.inf]
        for cell in seen:
            land.costs[cell] = math.inf
            search.edges_changed((other, cell) for other in land.beside(cell))
        if seen or not ahead:
            search.move_to(here)
            plan = search.plan()
            fresh = astar(here, land.goal, land.neighbors, land.heuristic)
            assert plan.cost == fresh.cost
            repaired += plan.expanded
            afresh += fresh.expanded
            ahead = plan.path[1:]
        here = ahead.pop(0)
    return repaired, afresh


def expansion_table() -> str:
    """Return the table of each search on a problem that suits it, beside `astar`."""
    header = ["Problem", "Search", "Expanded", "`astar` expands", "Cost", "Bound"]
    return table("Searches in plain Python", header, _rows())


def _rows() -> Iterator[Any]:
    def row(problem: str, search: str, result: Any, plain: Any) -> Any:
        assert plain.cost <= result.cost <= plain.cost * result.bound * (1 + 1e-9)
        return problem, search, result.expanded, plain.expanded, result.cost, result.bound

    puzzle = EIGHT_PUZZLE, bytes(range(9)), moves, manhattan_distance(9)
    yield row("8-puzzle", "`ida_star`", ida_star(*puzzle), astar(*puzzle))
    for most in 1000, 100, 30:
        yield row("8-puzzle", f"`sma_star`, {most} nodes", sma_star(*puzzle, most), astar(*puzzle))
    land = Terrain(100)
    trip = land.start, land.goal, land.neighbors
    both = bidirectional_astar(*trip, land.predecessors)
    yield row("Terrain, no heuristic", "`bidirectional_astar`", both, astar(*trip))
    plain = astar(*trip, land.heuristic)
    both = bidirectional_astar(*trip, land.predecessors, steps)
    yield row("Terrain", "`bidirectional_astar`", both, plain)
    first, *_, last = ara_star(*trip, land.heuristic)
    yield row("Terrain", "`ara_star`, first result", first, plain)
    yield row("Terrain", "`ara_star`, last result", last, plain)
    yield "A drive across it", "`DStarLite`", *drive(100), "", 1


if __name__ == "__main__":
    expansion_table()
