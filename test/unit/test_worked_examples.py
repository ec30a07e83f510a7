import math

import numpy as np
import pytest
from scenes import refusal

from astar_planner import GridSearch, astar

SHORTCUT = np.ones((5, 7))
SHORTCUT[2, 1:6] = 2


def search_grid(costs, start, goal, weight=1):
    """`astar` on a 4-connected grid whose nodes are y * width + x. Also logs what it asks."""
    height, width = costs.shape
    expansions, discovered = [], set()

    def neighbors(node):
        y, x = divmod(node, width)
        expansions.append(((x, y), set(discovered)))
        for nx, ny in ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)):
            if 0 <= nx < width and 0 <= ny < height:
                yield ny * width + nx, costs[ny, nx]

    def heuristic(node):
        y, x = divmod(node, width)
        discovered.add((x, y))
        return weight * (abs(x - goal[0]) + abs(y - goal[1]))

    result = astar(start[1] * width + start[0], goal[1] * width + goal[0], neighbors, heuristic)
    return result, [divmod(node, width)[::-1] for node in result.path], expansions


def search_graph(edges, estimates):
    expanded, generated = [], []

    def neighbors(node):
        expanded.append(node)
        return [(edge[1], cost) for edge, cost in edges.items() if edge[0] == node]

    result = astar("S", "G", neighbors, lambda n: generated.append(n) or estimates.get(n, 0))
    return result, expanded, generated


@pytest.mark.parametrize(
    ("weight", "cost", "expanded", "moves"), [(0, 8, 33, 8), (1, 8, 10, 8), (2, 11, 6, 6)]
)
def test_costly_shortcut(weight, cost, expanded, moves):
    result, path, _ = search_grid(SHORTCUT, (0, 2), (6, 2), weight)
    assert result.cost == cost
    assert result.expanded == expanded
    assert len(path) - 1 == moves
    assert 8 <= GridSearch(SHORTCUT, 4).find((0, 2), (6, 2), weight).cost <= 8 * max(weight, 1)


def test_costly_shortcut_route_and_frontier():
    _, path, expansions = search_grid(SHORTCUT, (0, 2), (6, 2))
    assert path == [(0, 2), *((x, 1) for x in range(7)), (6, 2)]
    fifth, discovered = expansions[4]
    frontier = discovered - {node for node, _ in expansions[:4]}
    assert fifth == (1, 1)
    assert len(discovered) == 11
    assert frontier == {(1, 1), (0, 3), (3, 2), (1, 3), (2, 1), (2, 3), (0, 0)}


def with_blocked(shape, where):
    costs = np.ones(shape)
    costs[where] = np.inf
    return costs


@pytest.mark.parametrize(
    ("costs", "start", "goal", "cost"),
    [
        pytest.param(np.ones((5, 7)), (0, 2), (6, 2), 6, id="open"),
        pytest.param(with_blocked((5, 7), np.s_[:4, 3]), (0, 2), (6, 2), 10, id="one gap"),
        pytest.param(with_blocked((3, 3), (1, 1)), (0, 0), (2, 2), 4, id="blocked centre"),
    ],
)
def test_companions(costs, start, goal, cost):
    assert search_grid(costs, start, goal)[0].cost == cost
    assert GridSearch(costs, 4).find(start, goal).cost == cost


def test_walled_off_goal():
    costs = with_blocked((5, 7), np.s_[:, 3])
    assert refusal(search_grid, costs, (0, 2), (6, 2)).code == "NO_VALID_PATH"
    assert refusal(GridSearch(costs, 4).find, (0, 2), (6, 2)).code == "NO_VALID_PATH"


def test_start_equal_to_goal():
    result, path, _ = search_grid(SHORTCUT, (0, 2), (0, 2))
    route = GridSearch(SHORTCUT, 4).find((0, 2), (0, 2))
    assert result.cost == 0
    assert result.expanded == 0
    assert path == [(0, 2)]
    assert route.cost == 0
    assert route.expanded == 0
    assert route.cells.tolist() == [[0, 2]]


@pytest.mark.parametrize(
    ("start", "goal", "code"),
    [
        ((1, 1), (0, 0), "START_OCCUPIED"),
        ((0, 0), (1, 1), "GOAL_OCCUPIED"),
        ((-1, 0), (0, 0), "START_OUTSIDE_MAP"),
        ((0, 0), (0, 3), "GOAL_OUTSIDE_MAP"),
    ],
)
def test_bad_ends(start, goal, code):
    assert refusal(GridSearch(with_blocked((3, 3), (1, 1)), 4).find, start, goal).code == code


def test_goal_generated_early():
    edges = {"SA": 4, "SB": 3, "SG": 20, "AC": 5, "AD": 12, "BD": 7, "CG": 6, "DG": 3}
    edges |= {edge[::-1]: cost for edge, cost in edges.items()}
    result, expanded, generated = search_graph(edges, {"S": 11, "A": 9, "B": 8, "C": 5, "D": 3})
    assert result.path == list("SBDG")
    assert result.cost == 13
    assert "C" not in generated
    assert "A" not in expanded


def test_admissible_but_not_consistent():
    result, *_ = search_graph({"SA": 1, "SB": 2, "AC": 1, "BC": 1, "CG": 10}, {"A": 11, "B": 5})
    assert result.path == list("SACG")
    assert result.cost == 12


@pytest.mark.parametrize(("connectivity", "length"), [(4, 2), (8, math.sqrt(2))])
def test_metric_matches_the_moves_and_the_cheapest_cost(connectivity, length):
    assert GridSearch(np.ones((5, 7)), connectivity).find((5, 1), (6, 2)).cost == length
    detour = np.ones((5, 7))
    detour[[0, -1], :] = detour[:, [0, -1]] = 0.01
    route = GridSearch(detour, connectivity).find((0, 2), (6, 2))
    assert route.cost == pytest.approx(0.06 + 0.02 * length)


def test_equal_cost_keeps_the_old_parent():
    assert search_graph({"SB": 1, "SA": 1, "AG": 1, "BG": 1}, {})[0].path == list("SAG")


def test_nodes_that_cannot_be_compared_go_in_order_of_discovery():
    first, second = object(), object()
    edges = {0: [(first, 1), (second, 1)], first: [("end", 1)], second: [("end", 1)]}
    assert astar(0, "end", edges.get, lambda _: 0).path == [0, first, "end"]


@pytest.mark.parametrize("cost", [-1, math.nan])
def test_negative_and_nan_costs_are_refused(cost):
    with pytest.raises(ValueError, match=f"'S' to 'G' costs {cost}"):
        search_graph({"SG": cost}, {})
