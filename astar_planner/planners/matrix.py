"""The costs from many starts to many goals, for the robot's inscribed circle."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import MapEnd, Point
from astar_planner.errors import ErrorCode, InvalidInputError, PlanningError
from astar_planner.plan import Matrix
from astar_planner.planners.grid.linked_ends import LinkedEnds
from astar_planner.planners.grid.routing import ADJACENT, CircleRouter
from astar_planner.planners.scene import PlanningScene
from astar_planner.search.grid.sweep import Sweep, Targets
from astar_planner.search.grid.visits import BYTES_A_CELL

MAX_ENTRIES = 10_000_000
_MEMORY_FOR_THREADS = 1 << 30
_POLLING_SECONDS = 0.005

Progress = Callable[[int, int], object] | None
"""Is told how many sweeps are done, and of how many."""


def check_entries(starts: int, goals: int) -> None:
    """Raise `ValueError` unless a matrix may be so large."""
    if starts * goals > MAX_ENTRIES:
        raise InvalidInputError(
            f"{starts:,} starts and {goals:,} goals make more than the limit of "
            f"{MAX_ENTRIES:,} pairs"
        )


def matrix(
    scene: PlanningScene,
    ends: tuple[Sequence[MapEnd], Sequence[MapEnd]],
    progress: Progress,
    deadline: Deadline,
) -> Matrix:
    """Return the table, with one sweep for each end of the smaller side."""
    starts = LinkedEnds(scene.space, ends[0], deadline, leaving=True)
    goals = LinkedEnds(scene.space, ends[1], deadline, leaving=False)
    table = Matrix(*np.full((2, len(starts.points), len(goals.points)), np.inf))
    backwards = len(goals.cells) < len(starts.cells)
    few, many = (goals, starts) if backwards else (starts, goals)
    costs, lengths = (part.T if backwards else part for part in table)
    if few.cells:
        diagonal = scene.backend.search.prepared.graph.diagonal
        cells = np.array(many.cells)
        targets = Targets(scene.space.field, cells, diagonal=diagonal, backwards=backwards)

        def fill_in(sweep: Sweep, index: int, deadline: Deadline) -> None:
            row = few.numbers[index], many.numbers
            costs[row], lengths[row] = sweep.to_all(few.cells[index], deadline)

        _on_all_cores(targets, fill_in, len(few.cells), progress, deadline)
    _try_other_links(scene, starts, goals, table, deadline)
    table.length[:] *= scene.space.grid.resolution
    return table


def _on_all_cores(
    targets: Targets,
    work: Callable[[Sweep, int, Deadline], None],
    count: int,
    progress: Progress,
    deadline: Deadline,
) -> None:
    """Do `count` sweeps. Only the caller's thread looks at its deadline, and reports progress."""
    room = _MEMORY_FOR_THREADS // (BYTES_A_CELL * len(targets.graph.costs))
    threads = max(min(os.cpu_count() or 1, count, room), 1)
    stop = threading.Event()
    own = threading.local()

    def run(index: int) -> None:
        own.sweep = getattr(own, "sweep", None) or Sweep(targets)
        work(own.sweep, index, Deadline(cancelled=stop.is_set))

    with ThreadPoolExecutor(threads) as pool:
        try:
            for done, future in enumerate([pool.submit(run, n) for n in range(count)], 1):
                deadline.check()
                while not wait([future], _POLLING_SECONDS).done:
                    deadline.check()
                future.result()
                if progress:
                    progress(done, count)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _try_other_links(
    scene: PlanningScene, starts: LinkedEnds, goals: LinkedEnds, table: Matrix, deadline: Deadline
) -> None:
    """Like a plan, give pairs without a route their ends' other links, and very near ones a hop."""
    is_missing = table.cost == np.inf
    if not table.cost.size:
        return
    is_in_doubt = np.zeros_like(is_missing)
    is_in_doubt[starts.with_a_second_link(is_missing[:, goals.numbers].any(axis=1))] = True
    is_in_doubt[:, goals.with_a_second_link(is_missing[starts.numbers].any(axis=0))] = True
    goal_points = np.array(goals.points)
    for row, start in enumerate(starts.points):
        deadline.check()
        is_near = np.hypot(*(goal_points - start).T) <= ADJACENT
        for column in np.flatnonzero(is_in_doubt[row] & is_missing[row] | is_near).tolist():
            entry = _one_pair(scene, start, goals.points[column], deadline)
            table.cost[row, column], table.length[row, column] = entry


def _one_pair(
    scene: PlanningScene, start: Point, goal: Point, deadline: Deadline
) -> tuple[float, float]:
    space = scene.space
    if space.grid.contains(start) and space.grid.contains(goal) and space.is_clear(goal, goal):
        try:
            route = CircleRouter(space, scene.backend.search, start, 1.0, deadline).to_point(goal)
        except PlanningError as error:
            if error.code != ErrorCode.START_OCCUPIED:
                raise
        else:
            if route:
                return route.cost, float(np.hypot(*np.diff(route.cells, axis=0).T).sum())
    return math.inf, math.inf
