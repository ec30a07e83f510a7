import contextlib
import gc
import math
import sys
import weakref
from itertools import pairwise

import numpy as np
import pytest
from graph_cases import COSTS, Case, admissible, close_to, random_case
from scenes import refusal

from astar_planner import (
    DStarLite,
    NetworkxEdges,
    PatternDatabase,
    PlanningError,
    ara_star,
    astar,
    astar_steps,
    bidirectional_astar,
    check_heuristic,
    ida_star,
    max_of,
    sma_star,
    sum_of,
)
from benchmarks.graph_searches import drive

FORWARD = {
    "astar": astar,
    "ida_star": ida_star,
    "sma_star": sma_star,
    "ara_star": lambda *arguments, **options: list(ara_star(*arguments, **options))[-1],
}
TWO_WAY = {
    "bidirectional_astar": bidirectional_astar,
    "DStarLite": lambda *arguments, **options: DStarLite(*arguments).plan(**options),
}
every_search = pytest.mark.parametrize("name", [*FORWARD, *TWO_WAY])


def run(name, start, goal, neighbors, predecessors, estimate=lambda a, b: 0, **options):
    if name in TWO_WAY:
        return TWO_WAY[name](start, goal, neighbors, predecessors, estimate, **options)
    return FORWARD[name](start, goal, neighbors, lambda node: estimate(node, goal), **options)


def lookup(table):
    return lambda a, b: table[a][b]


def line(node):
    return [(node - 1, 1), (node + 1, 1)]


def both_ways(edges):
    return (
        lambda node: [(b, cost) for (a, b), cost in edges.items() if a == node],
        lambda node: [(a, cost) for (a, b), cost in edges.items() if b == node],
    )


def grid(side, costs):
    cells = np.arange(side * side).reshape(side, side)
    tails = np.concatenate([cells[:, :-1].ravel(), cells[:-1].ravel()])
    heads = np.concatenate([cells[:, 1:].ravel(), cells[1:].ravel()])
    tails, heads = np.r_[tails, heads], np.r_[heads, tails]
    case = Case(side * side, tails, heads, costs.ravel()[heads])
    return case, lambda a, b: abs(a % side - b % side) + abs(a // side - b // side)


@every_search
@pytest.mark.parametrize("costs", COSTS)
def test_matches_scipy_with_a_merely_admissible_heuristic(name, costs):
    rng = np.random.default_rng(0)
    for _ in range(80):
        case = random_case(rng, 9 if name == "ida_star" else 40, costs)
        distances = case.distances()
        estimate = lookup(admissible(rng, distances))
        for start, goal in rng.integers(case.nodes, size=(4, 2)).tolist():
            arguments = name, start, goal, case.neighbors, case.predecessors, estimate
            if distances[start, goal] == math.inf:
                assert refusal(run, *arguments).code == "NO_VALID_PATH"
                continue
            result = run(*arguments)
            assert result.cost == close_to(distances[start, goal])
            assert result.bound == 1
            case.check_path(result.path, start, goal, result.cost)


@every_search
def test_worked_examples(name):
    def solve(edges, h):
        result = run(name, "S", "G", *both_ways(edges), lambda a, b: h.get(a, 0) if b == "G" else 0)
        return "".join(result.path), result.cost

    edges = {"SA": 4, "SB": 3, "SG": 20, "AC": 5, "AD": 12, "BD": 7, "CG": 6, "DG": 3}
    edges |= {edge[::-1]: cost for edge, cost in edges.items()}
    assert solve(edges, {"S": 11, "A": 9, "B": 8, "C": 5, "D": 3}) == ("SBDG", 13)
    assert solve({"SA": 1, "SB": 2, "AC": 1, "BC": 1, "CG": 10}, {"A": 11, "B": 5}) == ("SACG", 12)

    def cross(costs, start, goal):
        case, estimate = grid(len(costs), costs)
        return run(name, start, goal, case.neighbors, case.predecessors, estimate)

    costs = np.ones((7, 7))
    costs[5:] = np.inf
    assert cross(costs, 14, 20).cost == 6
    costs[2, 1:6] = 2
    assert cross(costs, 14, 20).cost == 8
    same = cross(costs, 14, 14)
    assert (same.path, same.cost) == ([14], 0)
    costs[2, 1:6] = 1
    costs[:4, 3] = np.inf
    assert cross(costs, 14, 20).cost == 10
    costs[4, 3] = np.inf
    assert refusal(cross, costs, 14, 20).code == "NO_VALID_PATH"
    assert cross(np.array([[1, 1, 1], [1, np.inf, 1], [1, 1, 1]]), 0, 8).cost == 4


@every_search
@pytest.mark.parametrize("cost", [-1, -1e-30, math.nan])
def test_bad_costs_are_refused(name, cost):
    with pytest.raises(ValueError, match=f"'A' to 'B' costs {cost}"):
        run(name, "S", "G", *both_ways({"SA": 1, "AB": cost, "BG": 1}))


@every_search
def test_nan_estimates_are_refused(name):
    with pytest.raises(ValueError, match="heuristic of 1 is nan"):
        run(name, 0, 3, line, line, lambda a, b: math.nan if 1 in (a, b) else 0)


@every_search
def test_limit_and_cancellation(name):
    needed = run(name, 0, 9, line, line).expanded
    assert run(name, 0, 9, line, line, max_expansions=needed).cost == 9
    assert refusal(run, name, 0, 9, line, line, max_expansions=needed - 1).code == "EXPANSION_LIMIT"
    answers = iter([False] * 20 + [True])
    assert refusal(run, name, 0, 0.5, line, line, cancelled=answers.__next__).code == "CANCELLED"
    with pytest.raises(ValueError, match=r"max_expansions.*-1"):
        run(name, 0, 9, line, line, max_expansions=-1)


@every_search
def test_goal_test(name):
    if name in TWO_WAY:
        with pytest.raises(ValueError, match="needs a goal node"):
            run(name, 0, lambda node: True, line, line)
    else:
        assert run(name, 0, lambda node: node in (5, -3), line, line).path == [0, -1, -2, -3]


@every_search
def test_nodes_of_any_kind(name):
    middle = [None, "a", 3, (1, None), (1, 2), frozenset([1]), object(), len]
    edges = {(abs, node): 1 for node in middle} | {(node, max): 1 for node in middle}
    assert run(name, abs, max, *both_ways(edges)).cost == 2


def test_astar_loses_no_node_when_two_cannot_be_compared():
    rng = np.random.default_rng(0)
    for _ in range(200):
        case = random_case(rng, 30, "whole")
        names = [str(node) if node % 7 == 6 else node for node in range(case.nodes)]
        edges = {names[a]: [(names[b], c) for b, c in row] for a, row in enumerate(case.outward)}
        removed = [int(step.node) for step in astar_steps(0, None, edges.get)]
        distances = case.distances(0)
        assert distances[removed].tolist() == sorted(distances[distances < np.inf])


@every_search
@pytest.mark.parametrize("kind", ["Graph", "DiGraph", "MultiGraph", "MultiDiGraph"])
def test_networkx_graphs_serve_directly(name, kind):
    networkx = pytest.importorskip("networkx")
    graph = getattr(networkx, kind)()
    graph.add_edge("S", "A", weight=2, metres=50)
    graph.add_edge("S", "A", weight=3, metres=40)
    graph.add_edge("A", "G")
    graph.add_edge("G", "S", weight=1, metres=90)
    for weight, edges in ("weight", graph), ("metres", NetworkxEdges(graph, "metres")):
        expected = networkx.dijkstra_path_length(graph, "S", "G", weight)
        assert run(name, "S", "G", edges, graph).cost == expected
    with pytest.raises(ValueError, match="'X' is not a node"):
        run(name, "X", "G", graph, graph)


def test_ida_star_goes_deeper_than_recursion_could():
    depth = 3 * sys.getrecursionlimit()
    assert ida_star(0, depth, line, lambda node: abs(depth - node)).expanded == depth


@pytest.mark.parametrize("costs", COSTS)
def test_sma_star_finds_the_cheapest_path_that_fits_and_says_if_it_may_not_be_the_best(costs):
    rng = np.random.default_rng(1)
    outcomes = set()
    for _ in range(150):
        case = random_case(rng, 16, costs)
        distances = case.distances()
        goal = case.nodes - 1
        h = [row[goal] for row in admissible(rng, distances)]
        fitting = {0: 0.0}  # by Bellman and Ford, one more edge each round
        for max_nodes in range(1, 9):
            try:
                result = sma_star(0, goal, case.neighbors, h.__getitem__, max_nodes)
            except PlanningError as error:
                code = error.code.value
                outcomes.add(code)
                assert goal not in fitting
                assert code == "MEMORY_LIMIT" or distances[0, goal] == math.inf
            else:
                outcomes.add("best" if result.bound == 1 else "bounded")
                assert len(result.path) <= max_nodes
                assert result.cost == close_to(fitting[goal])
                assert result.cost / result.bound <= distances[0, goal] * (1 + 1e-9)
                case.check_path(result.path, 0, goal, result.cost)
            before = dict(fitting)
            for (a, b), cost in case.cheapest.items():
                if before.get(a, math.inf) + cost < fitting.get(b, math.inf):
                    fitting[b] = before[a] + cost
    assert outcomes == {"best", "bounded", "MEMORY_LIMIT", "NO_VALID_PATH"}


def test_memory_bounded_searches_really_let_go_of_nodes():
    class Leaf:
        def __init__(self, depth):
            self.depth = depth
            alive.add(self)

    def children(node):
        held.append(len(alive))
        return [(Leaf(node.depth + 1), 1) for _ in range(2)]

    # Beside its tree, sma_star has the two edges of the node in hand.
    for search, options, most in (sma_star, {"max_nodes": 20}, 23), (ida_star, {}, 19):
        alive, held = weakref.WeakSet(), []
        gc.disable()
        try:
            assert search(Leaf(0), lambda node: node.depth == 9, children, **options).cost == 9
        finally:
            gc.enable()
        assert len(held) > 500
        assert max(held) <= most


@pytest.mark.parametrize("costs", COSTS)
def test_ara_star_improves_with_honest_bounds(costs):
    rng = np.random.default_rng(2)
    improvements = 0
    for _ in range(150):
        case = random_case(rng, 60, costs)
        distances = case.distances()[:, 0]
        start = int(np.argmax(np.where(distances < np.inf, distances, -1)))
        h = admissible(rng, distances)
        results = list(ara_star(start, 0, case.neighbors, h.__getitem__, weight=5))
        for result in results:
            case.check_path(result.path, start, 0, result.cost)
            assert result.cost / result.bound <= distances[start] * (1 + 1e-9)
        for earlier, later in pairwise(results):
            assert later.cost < earlier.cost or later.bound < earlier.bound
            assert later.cost <= earlier.cost
            assert later.bound <= earlier.bound
            improvements += 1
    assert improvements > 10


def test_ara_star_reuses_its_search():
    case, estimate = grid(50, np.random.default_rng(0).uniform(1, 3, (50, 50)))
    trip = 0, case.nodes - 1, case.neighbors

    def heuristic(node, weight=1):
        return weight * estimate(node, case.nodes - 1)

    results = list(ara_star(*trip, heuristic, weight=3, step=0.1))
    weights = np.arange(10, 10 * results[0].bound) / 10
    afresh = sum(next(ara_star(*trip, heuristic, weight=weight)).expanded for weight in weights)
    assert results[0].bound <= 3
    assert results[0].expanded < astar(*trip, heuristic).expanded / 10
    assert results[-1].expanded < afresh / 2


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: ara_star(0, 1, line, weight=0.5), "weight.*0.5"),
        (lambda: ara_star(0, 1, line, step=0), "step.*0"),
        (lambda: sma_star(0, 1, line, max_nodes=0), "max_nodes.*0"),
        (lambda: astar(0, 1, {}), "neighbors.*{}"),
        (lambda: bidirectional_astar(0, 1, line), "predecessors.*None"),
        (lambda: max_of([abs]), "heuristics"),
        (lambda: max_of(abs, lambda _: math.nan)(1), "nan"),
    ],
)
def test_bad_arguments_are_named(call, named):
    with pytest.raises(ValueError, match=named):
        call()


@pytest.mark.parametrize("costs", COSTS)
def test_d_star_lite_matches_scipy_after_every_change(costs):
    rng = np.random.default_rng(3)
    for _ in range(30):
        nodes = int(rng.integers(2, 20))
        pairs = sorted({(a, b) for a, b in rng.integers(nodes, size=(4 * nodes, 2)).tolist()})
        ends = np.array(pairs).T
        least = COSTS[costs](rng, len(pairs))
        estimate = lookup(admissible(rng, Case(nodes, *ends, least).distances()))
        edges = dict(zip(pairs, least.tolist(), strict=True))
        start = nodes - 1
        search = DStarLite(start, 0, *both_ways(edges), estimate)
        for _ in range(25):
            changed = rng.integers(len(pairs), size=3)
            for edge in changed:
                extra = rng.choice([0, np.inf, *COSTS[costs](rng, 1)])
                edges[pairs[edge]] = float(least[edge] + extra)
            search.edges_changed(pairs[edge] for edge in changed)
            if rng.random() < 0.4:
                start = int(rng.integers(nodes))
                search.move_to(start)
            if rng.random() < 0.2:
                answers = iter([False, False, True])
                with contextlib.suppress(PlanningError):
                    search.plan(cancelled=answers.__next__)
                continue
            case = Case(nodes, *ends, list(edges.values()))
            expected = case.distances(start)[0]
            if expected == math.inf:
                assert refusal(search.plan, max_expansions=10_000).code == "NO_VALID_PATH"
            else:
                result = search.plan(max_expansions=10_000)
                assert result.cost == close_to(expected)
                case.check_path(result.path, start, 0, expected)


def test_d_star_lite_expands_fewer_nodes_over_a_drive():
    repaired, afresh = drive(side=40)
    assert repaired < afresh / 2


def test_pattern_databases_hold_the_abstract_costs_and_combine():
    def rewind(count):
        return [(count - step, cost) for step, cost in ((1, 2), (3, 5)) if count >= step]

    def onward(node):
        x, y = node
        return [((x + s, y), c) for s, c in ((1, 2), (3, 5))] + [((x, y + 1), 2), ((x, y + 3), 5)]

    across = PatternDatabase((7, 4), rewind, lambda node: node[0])
    up = PatternDatabase((7, 4), rewind, lambda node: node[1])
    assert (len(across), across((0, 0)), up((0, 0)), up((0, 5))) == (8, 12, 7, math.inf)
    assert max_of(across, up)((0, 0)) == 12
    assert sum_of(across, up)((0, 0)) == astar((0, 0), (7, 4), onward).cost == 19
    check_heuristic((0, 0), lambda n: onward(n) if max(n) < 9 else [], sum_of(across, up))
    assert PatternDatabase(7, rewind, int, other_goals=[3])(0) == 5
    assert refusal(PatternDatabase, 0, line, int, max_expansions=50).code == "EXPANSION_LIMIT"
    assert refusal(PatternDatabase, 0, line, int, cancelled=lambda: True).code == "CANCELLED"
    with pytest.raises(ValueError, match="1 to 0 costs -1"):
        PatternDatabase(0, lambda node: [(1, -1)], int)
