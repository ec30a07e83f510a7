import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from graph_cases import COSTS, Case, close_to, random_case
from oracles import shared
from scenes import refusal
from scipy.sparse import csr_matrix

from astar_planner import Graph
from astar_planner.search.network import contraction, hierarchy
from examples.road_network import generated_roads, read_roads

every_method = pytest.mark.parametrize("method", ["bidirectional", "landmarks", "hierarchy"])


def graph_of(case, method):
    graph = Graph.from_edges(*case.arrays, case.nodes)
    if method != "bidirectional":
        graph.prepare(method)
    assert graph.method == method
    return graph


def roads(edges):
    return Case(int(max(edges[0].max(), edges[1].max())) + 1, *edges)


def check_queries(graph, case, sources, targets):
    expected = case.distances(sources)[:, targets]
    np.testing.assert_allclose(graph.matrix(sources, targets), expected, rtol=1e-9)
    np.testing.assert_allclose(graph.matrix(sources, targets[:2]), expected[:, :2], rtol=1e-9)
    np.testing.assert_allclose(graph.costs(sources, targets), expected.diagonal(), rtol=1e-9)
    paths = graph.paths(sources, targets)
    for source, target, cost, path in zip(
        sources, targets, expected.diagonal(), paths, strict=True
    ):
        if cost == math.inf:
            assert len(path) == 0
            assert refusal(graph.find, source, target).code == "NO_VALID_PATH"
        else:
            result = graph.find(source, target)
            assert result.cost == close_to(cost)
            assert result.path == path.tolist()
            case.check_path(result.path, source, target, cost)


@every_method
@pytest.mark.parametrize("costs", COSTS)
def test_random_graphs_match_scipy(method, costs, monkeypatch):
    rng = np.random.default_rng(0)
    for trial in range(60):
        # Small graphs would otherwise be nearly all core.
        monkeypatch.setattr(hierarchy, "_LARGEST_CORE", (0, 5, 2048)[trial % 3])
        case = random_case(rng, 200, costs)
        check_queries(graph_of(case, method), case, *rng.integers(case.nodes, size=(2, 25)))


@every_method
@pytest.mark.parametrize("name", ["bremen_time.gr", "graph_ballard.gr", None])
def test_roads_match_scipy(method, name):
    case = roads(read_roads(shared(f"graphs/{name}")) if name else generated_roads(60))
    pairs = np.random.default_rng(0).integers(case.nodes, size=(2, 40))
    check_queries(graph_of(case, method), case, *pairs)


def test_preparing_spares_most_expansions():
    case = roads(generated_roads(80))
    expanded = {}
    for method in "bidirectional", "landmarks", "hierarchy":
        graph = graph_of(case, method)
        expanded[method] = sum(graph.find(a, 5832 - a).expanded for a in range(0, 80, 8))
    assert expanded["landmarks"] < expanded["bidirectional"] / 3
    assert expanded["hierarchy"] < expanded["bidirectional"] / 50


def test_batches_larger_than_the_buffers():
    graph = Graph.from_edges(range(4999), range(1, 5000), np.ones(4999))
    graph.prepare()
    nodes = np.arange(5000)
    paths = graph.paths(nodes // 2, nodes)
    assert all(np.array_equal(path, nodes[n // 2 : n + 1]) for n, path in enumerate(paths))
    assert len(paths) == 5000
    assert np.array_equal(graph.costs(nodes // 2, nodes), nodes - nodes // 2)
    gaps = nodes - nodes[::100, None]
    assert np.array_equal(graph.matrix(nodes[::100], nodes), np.where(gaps < 0, np.inf, gaps))


@every_method
def test_graphs_and_batches_with_nothing_in_them(method):
    assert len(graph_of(Case(0, [], [], []), method)) == 0
    graph = graph_of(Case(3, [1], [1], [4]), method)
    assert (graph.find(1, 1).path, graph.find(1, 1).cost) == ([1], 0)
    assert graph.costs([0], [2]).tolist() == [math.inf]
    assert graph.costs([], []).shape == (0,)
    assert graph.paths([], []) == []
    assert graph.matrix([], [0]).shape == (0, 1)
    assert graph.matrix([0], []).shape == (1, 0)


def test_a_hub_waits_until_its_spokes_have_gone():
    spokes = np.arange(1, 3000)
    case = roads((np.r_[0 * spokes, spokes], np.r_[spokes, 0 * spokes], np.r_[spokes, spokes]))
    check_queries(graph_of(case, "hierarchy"), case, spokes[:9], spokes[-9:])


@pytest.mark.parametrize(("limit", "value"), [("_WORK_PER_ARC", 10), ("_SHORTCUTS_PER_ARC", 0.001)])
def test_a_graph_with_no_hierarchy_gets_landmarks(limit, value, monkeypatch):
    monkeypatch.setattr(contraction, limit, value)
    rng = np.random.default_rng(0)
    case = Case(1000, *rng.integers(1000, size=(2, 8000)), rng.random(8000))
    graph = Graph.from_edges(*case.arrays)
    graph.prepare()
    assert graph.method == "landmarks"
    check_queries(graph, case, *rng.integers(1000, size=(2, 10)))


def test_a_dense_graph_gets_landmarks():
    tails, heads = np.divmod(np.arange(600 * 600), 600)
    graph = Graph.from_edges(tails, heads, (tails - heads) ** 2)
    graph.prepare()
    assert (graph.method, graph.find(0, 599).cost) == ("landmarks", 599)


@pytest.mark.parametrize("method", ["landmarks", "hierarchy"])
def test_cancelling_leaves_the_graph_usable(method):
    graph = Graph.from_edges(*generated_roads(40))
    cost = graph.find(0, 39).cost
    calls = itertools.count()
    assert refusal(graph.prepare, method, cancelled=lambda: next(calls) > 2).code == "CANCELLED"
    assert graph.method == "bidirectional"
    graph.prepare(method)
    for query in graph.costs, graph.paths, graph.matrix:
        assert refusal(query, [0] * 2000, [39] * 2000, cancelled=lambda: True).code == "CANCELLED"
    assert graph.find(0, 39).cost == close_to(cost)


def test_threads_share_a_graph_while_it_is_prepared():
    case = roads(generated_roads(50))
    graph = graph_of(case, "bidirectional")
    batches = np.random.default_rng(0).integers(case.nodes, size=(12, 2, 30))
    with ThreadPoolExecutor(3) as pool:
        preparing = pool.submit(graph.prepare)
        list(pool.map(lambda pairs: check_queries(graph, case, *pairs), batches))
        preparing.result()
    assert graph.method == "hierarchy"


def test_from_scipy_keeps_stored_zeros():
    graph = Graph.from_scipy(csr_matrix(([0, 2, 5], ([0, 1, 0], [1, 2, 2])), (4, 4)))
    assert graph.matrix([0], range(4)).tolist() == [[0, 0, 2, math.inf]]


def test_from_networkx():
    networkx = pytest.importorskip("networkx")
    numbered = networkx.DiGraph([(2, 0, {"weight": 3}), (0, 1, {})])
    assert Graph.from_networkx(numbered).find(2, 1).cost == 4
    named = networkx.MultiGraph([("c", "a", {"s": 3}), ("a", "c", {"s": 2}), ("a", "b", {"s": 5})])
    assert Graph.from_networkx(named, "s").matrix([2], [0, 1]).tolist() == [[7, 5]]


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda _: Graph.from_edges([0], [1], [-2]), "0 to 1 costs -2"),
        (lambda _: Graph.from_edges([0], [1], [math.nan]), "0 to 1 costs nan"),
        (lambda _: Graph.from_edges([0], [1], [1e300]), "1e\\+300"),
        (lambda _: Graph.from_edges([0], [-1], [1]), "heads.*-1"),
        (lambda _: Graph.from_edges([0.5], [1], [1]), "tails.*0.5"),
        (lambda _: Graph.from_edges([0], [10**12], [1]), "heads.*1000000000000"),
        (lambda _: Graph.from_edges([0], [1], [1], nodes=10**12), "limit"),
        (lambda _: Graph.from_edges([0], [3], [1], nodes=3), "0 to 2, not 3"),
        (lambda _: Graph.from_edges([0, 1], [1], [1]), "2 tails, 1 heads"),
        (lambda _: Graph.from_scipy(csr_matrix((2, 3))), r"\(2, 3\)"),
        (lambda _: Graph.from_networkx({}), "networkx"),
        (lambda graph: graph.find(0, 2), "target.*not 2"),
        (lambda graph: graph.find(-1, 0), "source.*not -1"),
        (lambda graph: graph.find(0.5, 0), "source.*not 0.5"),
        (lambda graph: graph.costs([0], [0, 1]), "1 sources, 2 targets"),
        (lambda graph: graph.paths([0], [2]), "targets.*not 2"),
        (lambda graph: graph.matrix([0] * 20_000, [0] * 20_000), "limit"),
        (lambda graph: graph.prepare("fast"), "'fast'"),
    ],
)
def test_bad_input_is_named(call, named):
    with pytest.raises(ValueError, match=named):
        call(Graph.from_edges([0], [1], [1]))
