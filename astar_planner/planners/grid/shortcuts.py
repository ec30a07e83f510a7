"""Shortcut smoothing: straight lines replace stretches of a route, keeping their clearance."""

import numpy as np

from astar_planner.core.geometry import distance, point, put
from astar_planner.core.kernels import allocating_kernel, subkernel
from astar_planner.core.units import Floats
from astar_planner.core.watch import must_stop
from astar_planner.costmap.terrain import Terrain, can_drive, cell_cost, line_cost

# A line is up to 8% shorter than grid steps. Were it free to spend all that on passing nearer to
# obstacles, long lines would graze corners and leave the middle of corridors.
_SHARE_OF_SAVING_TO_SPEND = 0.25
_LENGTH, _COST, _CEILING = range(3)


@allocating_kernel
def shorten(terrain: Terrain, route: Floats) -> Floats:
    """Return those of the (N, 2) points of a clear route that are still needed as corners."""
    last = len(route) - 1
    tally = _tally(terrain, route)
    corners = np.empty_like(route)
    count = 0
    anchor = 0
    if _beats_the_route(terrain, route, tally):
        put(corners, 0, point(route, 0))
        count = 1
        anchor = last
    while True:
        put(corners, count, point(route, anchor))
        count += 1
        if anchor == last or must_stop(terrain.obstacles.watch, 0):
            return corners[:count]
        anchor = _farthest_shortcut(terrain, route, tally, anchor)


@allocating_kernel
def _tally(terrain: Terrain, route: Floats) -> Floats:
    """For each point: the length and the cost so far, and the dearest cell on or beside it."""
    tally = np.empty((len(route), 3))
    for index in range(len(route)):
        if must_stop(terrain.obstacles.watch, 10):
            break
        here = point(route, index)
        put(tally, index, (0.0, 0.0, 0.0))
        if index:
            before = point(route, index - 1)
            tally[index, _LENGTH] = tally[index - 1, _LENGTH] + distance(before, here)
            tally[index, _COST] = tally[index - 1, _COST] + line_cost(terrain, before, here, np.inf)
        for dx, dy in ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)):
            cost = cell_cost(terrain, int(here[0]) + dx, int(here[1]) + dy)
            tally[index, _CEILING] = max(tally[index, _CEILING], cost)
    return tally


@subkernel
def _beats_the_route(terrain: Terrain, route: Floats, tally: Floats) -> bool:
    """Whether one line is no dearer than the route, and no nearer to obstacles than its ends."""
    start = point(route, 0)
    goal = point(route, -1)
    ceiling = max(tally[0, _CEILING], tally[-1, _CEILING])
    cheap = line_cost(terrain, start, goal, ceiling) <= tally[-1, _COST]
    return bool(cheap and can_drive(terrain, start, goal))


@subkernel
def _farthest_shortcut(terrain: Terrain, route: Floats, tally: Floats, anchor: int) -> int:
    """Double the reach, then bisect. A near failure is often only the grid's roughness."""
    last = len(route) - 1
    good = anchor + 1
    bad = last + 1
    tried = anchor + 1
    failures = 0
    while tried < last and failures < 3:
        tried = min(2 * tried - anchor, last)
        if _is_shortcut(terrain, route, tally, anchor, tried):
            good = tried
            bad = last + 1
            failures = 0
        else:
            bad = min(bad, tried)
            failures = failures + 1
    while bad - good > 1:
        middle = (good + bad) // 2
        if _is_shortcut(terrain, route, tally, anchor, middle):
            good = middle
        else:
            bad = middle
    return good


@subkernel
def _is_shortcut(terrain: Terrain, route: Floats, tally: Floats, first: int, last: int) -> bool:
    a = point(route, first)
    b = point(route, last)
    must_stop(terrain.obstacles.watch, last - first)
    ceiling = 0.0
    for index in range(first, last + 1):
        ceiling = max(ceiling, tally[np.uint64(index), _CEILING])
    saving = tally[last, _LENGTH] - tally[first, _LENGTH] - distance(a, b)
    budget = tally[last, _COST] - tally[first, _COST] - (1 - _SHARE_OF_SAVING_TO_SPEND) * saving
    cheap = line_cost(terrain, a, b, ceiling) <= budget * (1 + 1e-9)
    return bool(cheap and can_drive(terrain, a, b))
