"""Drives that discover obstacles: fresh searches beside repair by D* Lite."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from astar_planner import GridMap, Planner, PlannerConfig
from astar_planner.core.deadline import NEVER
from astar_planner.search import queue
from astar_planner.search.lattice.nodes import BORDER
from astar_planner.search.lattice.runner import seeds_at
from benchmarks import d_star_lite
from benchmarks.maps import MAPS, random_trips
from benchmarks.measure import milliseconds, table
from benchmarks.shapes import cart

_DRIVES, _HIDDEN_BOXES, _BOX_CELLS, _SIGHT_CELLS = 10, 120, 16, 100


def repair_table() -> str:
    """Return the table of drives across warehouse."""
    header = ["Robot", "replans", "first search", "first D* Lite", "each replan", "each repair"]
    header += ["all searches", "all D* Lite"]
    rows = _drives("round", PlannerConfig()), _drives("cart", cart("differential", False))
    return table("Driving across warehouse, discovering obstacles (mean ms a drive)", header, rows)


class _Drive:
    """One robot's two searches, on the graph of a planner that is patched as it goes."""

    def __init__(self, grid: GridMap, config: PlannerConfig, trip: Any) -> None:
        self.planner = Planner(grid, config)
        self.planner.prepare()
        self.scene = scene = self.planner._scene
        shaped = config.heading_matters
        # A round robot needs no lattice, but D* Lite's kernel has a place for one.
        owner = scene if shaped else Planner(GridMap([[0]], 0.05), cart("omni", False))._scene
        lattices = owner.backend.lattices
        self.lattice_search = lattices.search_at(lattices.pitch, NEVER)
        nodes, field = self.lattice_search.lattice.nodes, scene.space.field
        self.shift, self.pitch, self.border = (4, lattices.pitch, BORDER) if shaped else (0, 1, 1)
        self.stride = nodes.stride if shaped else field.columns + 2
        self.start, self.goal = (self.state_at(*cell) for cell in trip)
        states = len(nodes.values) << 4 if shaped else field.padded.size
        self.g, self.rhs, self.offset = np.full(states, np.inf), np.full(states, np.inf), 0.0
        self.rhs[self.goal] = 0
        self.queue = queue.new_queue()
        queue.reset(self.queue, 0.0, 1.0)
        self.queue = queue.with_room(self.queue, NEVER, 2 * states)

    def state_at(self, x: Any, y: Any) -> Any:
        row, column = y // self.pitch + self.border, x // self.pitch + self.border
        return (row * self.stride + column) << self.shift

    def cell_of(self, state: int) -> tuple[int, int]:
        row, column = divmod(state >> self.shift, self.stride)
        return tuple(
            (index - self.border) * self.pitch + self.pitch // 2 for index in (column, row)
        )

    def problem(self) -> d_star_lite.Problem:
        lattice, costs = self.lattice_search.lattice, self.scene.space.field.padded.ravel()
        for row, column in np.argwhere(~lattice.nodes.ready) * 16 if self.shift else ():
            if (
                row < len(lattice.nodes.values) // self.stride - BORDER
                and column < self.stride - BORDER
            ):
                lattice.fill(int(row * self.stride + column), NEVER)
        tables = lattice.moves.forwards, lattice.moves.backwards, np.array(lattice.moves.twins)
        return d_star_lite.Problem(
            costs, self.stride, self.shift, lattice.nodes, *tables, self.g, self.rhs, self.goal
        )

    def fresh(self) -> float:
        start = self.cell_of(self.start)
        if not self.shift:
            route = self.scene.backend.search.connect(start, self.cell_of(self.goal), 1.0, NEVER)
        else:
            seeds = (seeds_at([state >> 4], state & 15, 0) for state in (self.start, self.goal))
            near = start[0] + 0.5, start[1] + 0.5
            self.lattice_search.begin(*seeds, near, 1.0, math.inf, NEVER)
            self.lattice_search.run(math.inf, NEVER)
            route = self.lattice_search.route()
        return route.cost if route else math.inf

    def race(self, changed: np.ndarray) -> tuple[float, float]:
        """Return the milliseconds of a fresh search and of a repair, which must agree."""
        problem, costs = self.problem(), []
        arguments = problem, self.queue, changed, self.start, self.offset
        times = (
            milliseconds(lambda: costs.append(self.fresh())),
            milliseconds(lambda: costs.append(d_star_lite.repair(*arguments))),
        )
        np.testing.assert_allclose(*costs, rtol=1e-5)
        return times

    def run(self, hidden: list[Any]) -> Iterator[tuple[float, float]]:
        """Drive to the goal, and race at the start and whenever a hidden box comes into sight."""
        yield self.race(np.array([self.goal]))
        problem, last = self.problem(), self.start
        while self.start != self.goal and self.rhs[self.start] < math.inf:
            self.start = d_star_lite.best_successor(problem, self.start)[0]
            here = self.cell_of(self.start)
            for x, y in [box for box in hidden if math.dist(box, here) < _SIGHT_CELLS]:
                hidden.remove([x, y])
                self.planner.patch(x, y, np.full((_BOX_CELLS, _BOX_CELLS), 100))
                self.offset, last = (
                    self.offset + d_star_lite.estimate(problem, last, self.start),
                    self.start,
                )
                around = np.arange(-36, _BOX_CELLS + 36, self.pitch)
                states = self.state_at(x + around, y + around[:, None])[..., None] + np.arange(
                    1 << self.shift
                )
                yield self.race(states.ravel())
                problem = self.problem()


def _drives(name: str, config: PlannerConfig) -> tuple[Any, ...]:
    grid, rng, drives = MAPS["warehouse"](), np.random.default_rng(0), []
    roomy = Planner(grid, PlannerConfig(robot_radius=0.8)).costs()
    trips = [trip for trip in random_trips(roomy, 200) if math.dist(*trip) > 800]
    # The first drive only compiles.
    for trip in trips[: _DRIVES + 1]:
        boxes = rng.integers(50, np.subtract(roomy.shape[::-1], 70), (_HIDDEN_BOXES, 2)).tolist()
        hidden = [box for box in boxes if min(math.dist(box, end) for end in trip) > _SIGHT_CELLS]
        drives.append(np.array(list(_Drive(grid, config, trip).run(hidden))))
    replans = np.concatenate([times[1:] for times in drives[1:]])
    firsts, totals = (
        np.mean([part(times) for times in drives[1:]], axis=0) for part in (lambda t: t[0], sum)
    )
    return name, len(replans) / _DRIVES, *firsts, *replans.mean(axis=0), *totals
