"""The lattice search against scipy's Dijkstra over the same moves, and those moves' sweeps."""

import math

import numpy as np
import pytest
from oracles import placed
from scipy import ndimage, sparse
from scipy.sparse.csgraph import dijkstra
from shapely.geometry import box

from astar_planner import GridMap, Planner, PlannerConfig
from astar_planner.core.deadline import NEVER
from astar_planner.robot.motion import sample
from astar_planner.robot.primitives import YAWS
from astar_planner.search.lattice.nodes import BORDER, seeds_at

SHAPE = [(4, 1.4), (-1.5, 1.4), (-1.5, -1.4), (4, -1.4), (2, 0)]
INSCRIBED, BAND, RESOLUTION = 1.4, 4, 0.05
MODELS = [("differential", False), ("omni", True), ("ackermann", False), ("ackermann", True)]


def lattice_of(occupancy, model, reverse, pitch):
    config = PlannerConfig(
        footprint=np.multiply(SHAPE, RESOLUTION),
        motion_model=model,
        allow_reverse=reverse,
        minimum_turning_radius=5 * RESOLUTION,
        inflation_radius=6 * RESOLUTION,
    )
    planner = Planner(GridMap(occupancy, RESOLUTION), config)
    return planner, planner._scene.backend.lattices.search_at(pitch, NEVER)


def cells_of(spans):
    return {(x, y) for y, first, last, _ in spans.tolist() for x in range(first, last)}


def explicit_graph(planner, moves, pitch):
    """Every edge, and whether the body fits at each state, numbered [row, column, state]."""
    margin, states = 40, len(moves.forwards.first) - 1
    free = np.pad(planner.grid.occupancy == 0, margin)
    costs = np.pad(planner.costs().astype(float), margin, constant_values=np.inf)
    # On a grid of half cells, every square's corners and the middles of its sides are points.
    halves = ndimage.binary_dilation(np.kron(~free, [[0, 0], [0, 1]]), np.ones((3, 3)))
    clearances = ndimage.distance_transform_edt(~halves)[1::2, 1::2] / 2
    rows, columns = planner.grid.occupancy.shape
    y, x = np.mgrid[pitch // 2 : rows : pitch, pitch // 2 : columns : pitch] + margin
    ids, edges = np.arange(y.size).reshape(y.shape) * states, []

    def fits(spans):
        return np.all([y > 0, *(free[y + dy, x + dx] for dx, dy in cells_of(spans))], axis=0)

    def closeness(offsets, radius):
        gaps = np.min([clearances[y + dy, x + dx] for dx, dy in offsets], axis=0) - radius
        return np.clip(1 - gaps / BAND, 0, 1) ** 2

    for move in moves.forwards.moves:
        steps = moves.forwards.steps[move["first_step"] : move["last_step"]].tolist()
        dx, dy, total, before = 0, 0, np.zeros(y.shape), costs[y, x]
        for dx, dy, length in steps:
            after = costs[y + dy * pitch, x + dx * pitch]
            total, before = total + length * (before + after) / 2, after
        ok = fits(moves.forwards.spans[move["first_span"] : move["last_span"]]) & (total < np.inf)
        heads = ids[ok] + (dx + dy * y.shape[1]) * states + move["target"]
        probes = moves.forwards.probes[move["first_probe"] : move["last_probe"]]
        chain = [(0, 0), *((step_x * pitch, step_y * pitch) for step_x, step_y, _ in steps)]
        nearness = np.maximum(closeness(probes, 0) - closeness(chain, INSCRIBED), 0)
        weight = move["factor"] * total + move["extra"] + 16 * move["travel"] * nearness
        edges.append((weight[ok], ids[ok] + move["source"], heads))
    weights, tails, heads = map(np.concatenate, zip(*edges, strict=True))
    standing = np.stack(
        [fits(moves.standing[s % 16]) & (costs[y, x] < np.inf) for s in range(states)], axis=-1
    )
    return sparse.csr_matrix((weights, (tails, heads)), shape=(standing.size,) * 2), standing


@pytest.mark.parametrize("pitch", [1, 2])
@pytest.mark.parametrize(("model", "reverse"), MODELS)
def test_costs_match_dijkstra_over_the_same_moves(model, reverse, pitch):
    rng, occupancy = np.random.default_rng(pitch), np.zeros((70, 100), int)
    for y, x, height, width in rng.integers((0, 0, 1, 1), (70, 100, 20, 8), (14, 4)):
        occupancy[y : y + height, x : x + width] = 100
    planner, search = lattice_of(occupancy, model, reverse, pitch)
    graph, standing = explicit_graph(planner, search.lattice.moves, pitch)

    def seeds(state):
        row, column, heading = np.unravel_index(state, standing.shape)
        node = (row + BORDER) * search.lattice.nodes.stride + column + BORDER
        return seeds_at([node], [heading], [0.0]), (column * pitch + 0.5, row * pitch + 0.5)

    found = 0
    for start, *goals in rng.choice(np.flatnonzero(standing), (4, 8)):
        best, (starts, near) = dijkstra(graph, indices=start), seeds(start)
        for goal in goals:
            for weight in (0, 1, 1.5):
                search.begin(starts, seeds(goal)[0], near, float(weight), math.inf, NEVER)
                search.run(math.inf, NEVER)
                route = search.route()
                cost = route.cost if route else math.inf
                assert best[goal] * (1 - 1e-6) <= cost <= best[goal] * max(weight, 1) * (1 + 1e-5)
                found += bool(route)
    assert found > 20


@pytest.mark.parametrize(("model", "reverse"), MODELS)
def test_each_move_ends_on_its_node_and_lists_every_cell_that_it_touches(model, reverse):
    moves = lattice_of(np.zeros((9, 9), int), model, reverse, 2)[1].lattice.moves
    table = moves.forwards
    for move, motions in list(zip(table.moves, moves.motions, strict=True))[::3]:
        poses = sample((0.0, 0.0, YAWS[move["source"] % 16]), motions, 0.2, False)
        x, y, _ = [(0, 0, 0), *table.steps[move["first_step"] : move["last_step"]].tolist()][-1]
        assert poses[-1, :2] == pytest.approx((2 * x, 2 * y), abs=1e-9)
        assert math.cos(poses[-1, 2] - YAWS[move["target"] % 16]) == pytest.approx(1)
        listed = cells_of(table.spans[move["first_span"] : move["last_span"]])
        listed |= cells_of(moves.standing[move["source"] % 16])
        for pose in poses:
            body = placed(SHAPE, pose)
            left, bottom, right, top = (round(edge) for edge in body.bounds)
            near = {(x, y) for x in range(left, right + 1) for y in range(bottom, top + 1)}
            assert not any(
                body.intersects(box(x - 0.5, y - 0.5, x + 0.5, y + 0.5)) for x, y in near - listed
            )
