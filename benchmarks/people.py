"""Plans on a map across which obstacles move, beside those on the still map."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import OccupancyGrid

from astar_planner import GridMap, Planner
from astar_planner.simulation.client import Client
from benchmarks.maps import MAPS, in_metres, shared_trips
from benchmarks.measure import table
from benchmarks.node_load import prepared_node

_PEOPLE = 12
_CELLS = 8
# Both the still and the changing map are asked after a pause, as a robot would ask.
_PAUSE_SECONDS = 0.05

Ask = Callable[[GridMap | None, Any], tuple[float, float]]
"""Takes a newer map if there is one, and returns a trip's milliseconds and cost."""


def people_table(names: list[str]) -> str:
    """Return the table for those of `names` that it is measured on."""
    header = ["Map", "Through", "still", "changing", "ratio"]
    title = f"Plans while {_PEOPLE} obstacles move before each (mean ms)"
    chosen = [name for name in ("warehouse", "factory 2000", "offices 2000") if name in names]
    return table(title, header, (row for name in chosen for row in _rows(name)))


def _rows(name: str) -> Iterator[Any]:
    grid = MAPS[name]()
    trips = in_metres(grid, shared_trips(grid))
    rng = np.random.default_rng(0)
    maps = [_with_people(grid, trip, rng) for trip in trips]
    fresh = [Planner(newer).plan(*trip).cost for newer, trip in zip(maps, trips, strict=True)]

    def compare(ask: Ask) -> tuple[float, float, float]:
        still = np.mean([ask(None, trip)[0] for trip in trips])
        times, costs = np.transpose([ask(*pair) for pair in zip(maps, trips, strict=True)])
        np.testing.assert_allclose(costs, fresh, rtol=1e-5)
        return still, times.mean(), times.mean() / still

    yield name, "Python", *compare(_python(grid))
    with prepared_node(grid) as client:
        yield name, "the node", *compare(_node(client))


def _with_people(grid: GridMap, trip: Any, rng: np.random.Generator) -> GridMap:
    """Return a map with obstacles anywhere on its floor but at the ends of a trip."""
    cells = grid.occupancy.copy()
    ends = np.array([grid.to_cells(*end) for end in trip])
    placed = 0
    while placed < _PEOPLE:
        y, x = rng.integers(0, cells.shape)
        if cells[y, x] == 0 and abs(ends - (x, y)).max(axis=1).min() > 3 * _CELLS:
            cells[y : y + _CELLS, x : x + _CELLS] = 100
            placed += 1
    return GridMap(cells, grid.resolution, grid.origin)


def _python(grid: GridMap) -> Ask:
    planner = Planner(grid)
    planner.prepare()

    def ask(newer: GridMap | None, trip: Any) -> tuple[float, float]:
        if newer:
            planner.update(newer)
        time.sleep(_PAUSE_SECONDS)
        began = time.perf_counter()
        cost = planner.plan(*trip).cost
        return (time.perf_counter() - began) * 1e3, cost

    return ask


def _node(client: Client) -> Ask:
    costmaps = client.listen(OccupancyGrid, "astar_planner/costmap")
    reports = client.listen(DiagnosticArray, "/diagnostics")
    client.wait(lambda: costmaps)

    def ask(newer: GridMap | None, trip: Any) -> tuple[float, float]:
        if newer:
            costmaps.clear()
            client.publish_map(newer)
            client.wait(lambda: costmaps)
        time.sleep(_PAUSE_SECONDS)
        path = client.plan(*trip)
        client.wait(lambda: reports and reports[-1].header == path.header)
        values = {pair.key: pair.value for pair in reports[-1].status[0].values}
        return float(values["time"]) * 1e3, float(values["cost"])

    return ask
