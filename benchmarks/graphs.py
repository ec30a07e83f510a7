"""Searches of graphs, beside networkx and pandana. Every answer is checked against theirs."""

import contextlib
import math
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import networkx
import numpy as np

from astar_planner import Graph, astar
from benchmarks.graph_searches import Terrain, expansion_table
from benchmarks.maps import SHARED
from benchmarks.measure import in_fresh_process, milliseconds, table, watch_memory
from examples.road_network import Edges, generated_roads, read_roads

_ROADS = {"Bremen": "bremen_time.gr", "Ballard": "graph_ballard.gr"}
_BATCH = 20_000
_SLOW_PAIRS = 50
_REPEATS = 3
_LARGE_SIDE = 1000


def graph_tables() -> list[str]:
    """Return the tables. Real roads are left out if their files are not beside the checkout."""
    files = {name: SHARED / "graphs" / file for name, file in _ROADS.items()}
    roads = {name: read_roads(file) for name, file in files.items() if file.exists()}
    roads = roads or {"generated": generated_roads(200)}
    _compile()
    return [
        expansion_table(),
        table(
            "`astar` beside networkx's (mean ms a search)",
            ["Graph", "Heuristic", "`astar`", "`astar_path`", "times as fast"],
            _astar_rows(roads),
        ),
        table(
            "A prepared `Graph` beside pandana, on one core",
            ["Graph", "Work", "`Graph`", "pandana", "times as fast"],
            (row for name in roads for row in _pandana_rows(name, roads[name])),
        ),
        table(
            "One `Graph.find` from Python, beside networkx's bidirectional search (mean µs)",
            ["Graph", "Method", "expanded", "`find`", "networkx", "times as fast"],
            (row for name in roads for row in _find_rows(name, roads[name])),
        ),
        table(
            "A large generated road graph",
            ["Nodes", "Edges", "Method", "`prepare` (s)", "peak memory (MB)", "a cost (µs)"],
            [in_fresh_process(_large_row, _LARGE_SIDE)],
        ),
    ]


def _compile() -> None:
    graph = Graph.from_edges(*generated_roads(10))
    graph.find(0, 1)
    for method in "landmarks", "hierarchy":
        graph.prepare(method)
        graph.find(0, 1)
        graph.costs([0], [1])
        graph.paths([0], [1])


def _race(*works: Callable[[], Any]) -> list[float]:
    """Return the least milliseconds of each work, which take turns."""
    return np.min(
        [[milliseconds(work) for work in works] for _ in range(_REPEATS)], axis=0
    ).tolist()


def _each(search: Callable[..., Any], pairs: Any) -> None:
    for source, target in pairs:
        search(source, target)


def _as_networkx(edges: Edges) -> networkx.DiGraph:
    # Of repeated edges networkx keeps the last, so the cheapest comes last.
    order = np.argsort(-edges[2])
    graph = networkx.DiGraph()
    graph.add_nodes_from(range(max(edges[0].max(), edges[1].max()) + 1))
    graph.add_weighted_edges_from(zip(*(part[order].tolist() for part in edges), strict=True))
    return graph


def _pairs(graph: networkx.DiGraph, count: int) -> list[tuple[Any, Any]]:
    """Return random pairs of the largest part in which every node reaches every other."""
    nodes = sorted(max(networkx.strongly_connected_components(graph), key=len))
    picks = np.random.default_rng(0).integers(len(nodes), size=(count, 2))
    return [(nodes[a], nodes[b]) for a, b in picks]


def _astar_rows(roads: dict[str, Edges]) -> Iterator[Any]:
    for name, edges in roads.items():
        yield name, "none", *_astar_race(_as_networkx(edges), lambda target: lambda node, _=None: 0)
    land = Terrain(150)
    grid = networkx.DiGraph()
    grid.add_weighted_edges_from((a, b, cost) for a in land.costs for b, cost in land.neighbors(a))
    yield "150 x 150 terrain", "Manhattan", *_astar_race(grid, _manhattan_to)


def _manhattan_to(target: tuple[int, int]) -> Callable[..., float]:
    x, y = target
    return lambda node, _=None: abs(node[0] - x) + abs(node[1] - y)


def _astar_race(graph: networkx.DiGraph, heuristic_to: Callable[..., Any]) -> tuple[float, ...]:
    """Both get the same function, whose spare argument is for the goal that networkx passes."""

    def ours(source: Any, target: Any) -> Any:
        return astar(source, target, graph, heuristic_to(target))

    def theirs(source: Any, target: Any) -> Any:
        return networkx.astar_path(graph, source, target, heuristic_to(target))

    pairs = _pairs(graph, _SLOW_PAIRS)
    for pair in pairs:
        assert math.isclose(ours(*pair).cost, networkx.path_weight(graph, theirs(*pair), "weight"))
    mine, peers = _race(partial(_each, ours, pairs), partial(_each, theirs, pairs))
    return mine / len(pairs), peers / len(pairs), peers / mine


def _find_rows(name: str, edges: Edges) -> Iterator[Any]:
    peer = _as_networkx(edges)
    pairs = _pairs(peer, _SLOW_PAIRS)
    theirs = partial(networkx.bidirectional_dijkstra, peer)
    expected = [theirs(*pair)[0] for pair in pairs]
    peers = _race(partial(_each, theirs, pairs))[0] * 1e3 / len(pairs)
    graph = Graph.from_edges(*edges)
    # These begin with the peer's, and are too many for the processor's cache to remember.
    many = _pairs(peer, 20 * _SLOW_PAIRS)
    for method in None, "landmarks", "hierarchy":
        if method:
            graph.prepare(method)
        results = [graph.find(*pair) for pair in many]
        np.testing.assert_allclose([result.cost for result in results[: len(pairs)]], expected)
        mine = _race(partial(_each, graph.find, many))[0] * 1e3 / len(many)
        expanded = np.mean([result.expanded for result in results])
        yield name, graph.method, expanded, mine, peers, peers / mine


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Hide the progress that pandana's C++ prints."""
    sys.stdout.flush()
    original = os.dup(1)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(original, 1)
        os.close(original)


def _pandana_network(edges: Edges, nodes: int) -> Any:
    import pandana
    import pandas

    places = pandas.Series(np.arange(nodes, dtype=float))
    tails, heads, costs = map(pandas.Series, edges)
    # It counts thousandths in 32 bits, which whole milliseconds would overflow.
    with _silenced():
        return pandana.Network(places, places, tails, heads, (costs / 1000).to_frame("s"), False)


def _prepared(edges: Edges) -> Graph:
    graph = Graph.from_edges(*edges)
    graph.prepare()
    return graph


def _pandana_rows(name: str, edges: Edges) -> Iterator[Any]:
    from threadpoolctl import threadpool_limits

    import pandana  # noqa: F401  # isort: skip  # its threads can be limited only once it is loaded

    peer = _as_networkx(edges)
    pairs = np.array(_pairs(peer, _BATCH)).T
    with threadpool_limits(1):
        graph = _prepared(edges)
        network = _pandana_network(edges, len(graph))
        costs = graph.costs(*pairs)
        # pandana cuts each cost to a whole thousandth, and raises a cost of 0 to one.
        slack = np.array([len(path) for path in graph.paths(*pairs)])
        assert np.all(
            abs(1000 * np.array(network.shortest_path_lengths(*pairs)) - costs) <= 2 * slack
        )
        for paths in graph.paths(*pairs[:, :200]), network.shortest_paths(*pairs[:, :200]):
            walked = [networkx.path_weight(peer, path.tolist(), "weight") for path in paths]
            assert np.all(abs(walked - costs[:200]) <= 2 * slack[:200])
        mine, peers = _race(partial(_prepared, edges), partial(_pandana_network, edges, len(graph)))
        yield name, "build and prepare (ms)", mine, peers, peers / mine
        for work, ours, theirs in (
            ("a cost, in a batch (µs)", graph.costs, network.shortest_path_lengths),
            ("a path, in a batch (µs)", graph.paths, network.shortest_paths),
        ):
            mine, peers = _race(partial(ours, *pairs), partial(theirs, *pairs))
            yield name, work, mine * 1e3 / _BATCH, peers * 1e3 / _BATCH, peers / mine


def _large_row(side: int) -> tuple[Any, ...]:
    _compile()
    edges = generated_roads(side)
    peak = watch_memory()
    graph = Graph.from_edges(*edges)
    pairs = np.random.default_rng(0).integers(len(graph), size=(2, _BATCH))
    expected = graph.costs(*pairs[:, :10])
    seconds = milliseconds(graph.prepare) / 1e3
    np.testing.assert_allclose(graph.costs(*pairs[:, :10]), expected)
    query = milliseconds(graph.costs, *pairs) * 1e3 / _BATCH
    return len(graph), len(edges[0]), graph.method, seconds, peak() / 1e6, query


if __name__ == "__main__":
    graph_tables()
