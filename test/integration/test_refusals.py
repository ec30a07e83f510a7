import itertools
import pickle

import numpy as np
import pytest
from oracles import blocked_cells, distance_to, in_metres, obstacle_shape
from scenes import cluttered, refusal, room
from scipy import ndimage

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError
from astar_planner.maps.office import office
from astar_planner.planners import diagnosis


def wall_with_doors(*doors):
    """A wall at x = 3 m, with openings from (bottom, top)."""
    edges = [0, *itertools.chain(*doors), 6]
    return room(6, 6, *((3, a, 3.05, b) for a, b in zip(edges[::2], edges[1::2], strict=True)))


def test_a_narrow_door_is_located_and_measured():
    error = refusal(Planner(wall_with_doors((2.5, 2.8))).plan, (1, 1), (5, 1))
    assert error.code == "NO_VALID_PATH"
    assert error.cause == "NARROW_GAP"
    assert error.available == pytest.approx(0.3)
    assert error.needed == pytest.approx(0.44)
    assert error.place == pytest.approx((3.025, 2.65))
    assert "the widest way there narrows to 0.30 m at (3.03, 2.65); the robot needs 0.44 m" in str(
        error
    )


def test_the_widest_door_is_the_one_reported():
    error = refusal(Planner(wall_with_doors((1, 1.25), (5, 5.3), (5.5, 5.6))).plan, (1, 1), (5, 1))
    assert error.available == pytest.approx(0.3)
    assert error.place[1] == pytest.approx(5.15)


def test_a_door_that_only_the_grid_closes():
    planner = Planner(wall_with_doors((2.5, 3)), PlannerConfig(robot_radius=0.24))
    error = refusal(planner.plan, (1, 1), (5, 1))
    assert error.cause == "COARSE_GRID"
    assert error.available == pytest.approx(0.5)
    assert "too coarse" in error.message


def test_a_solid_wall():
    error = refusal(Planner(wall_with_doors()).plan, (1, 1), (5, 3))
    assert error.cause == "SOLID_WALL"
    assert error.available == 0
    assert "solid wall" in error.message
    assert error.place == pytest.approx((3, 2), abs=0.06)


def test_a_solid_wall_is_shown_rather_than_the_edge_of_the_map():
    error = refusal(Planner(wall_with_doors()).plan, (0.3, 2), (5.7, 2))
    assert error.place == pytest.approx((3, 2), abs=0.06)


def test_unknown_space_names_the_setting_that_helps():
    curtain = Planner(room(6, 6, (3, 0, 4, 6), value=-1))
    for goal, code in (((5, 1), "NO_VALID_PATH"), ((3.5, 1), "GOAL_OCCUPIED")):
        error = refusal(curtain.plan, (1, 1), goal)
        assert error.code == code
        assert error.cause == "UNKNOWN_SPACE"
        assert "allow_unknown" in error.message
    walled = np.maximum(wall_with_doors().occupancy, 0)
    walled[:, 70:80] = -1
    assert (
        "allow_unknown" not in refusal(Planner(GridMap(walled, 0.05)).plan, (1, 1), (5, 1)).message
    )


def test_occupied_ends_give_the_clearance_there_and_the_clearance_needed():
    planner = Planner(
        room(4, 4, (0, 0, 2, 1), (0, 1.3, 2, 2)), PlannerConfig(footprint_padding=0.03)
    )
    for ends, code in (
        (((1, 1.1), (3, 3)), "START_OCCUPIED"),
        (((3, 3), (1, 1.1)), "GOAL_OCCUPIED"),
    ):
        error = refusal(planner.plan, *ends)
        assert error.code == code
        assert error.available == pytest.approx(0.1)
        assert error.needed == pytest.approx(0.25)
        assert error.place == pytest.approx((1, 1.1))
        assert "(1.00, 1.10) has 0.10 m of clearance; the robot needs 0.25 m" in error.message


@pytest.mark.parametrize("outside", [(-1.01, 3), (3.01, 3), (0, 1e308)])
def test_ends_outside_the_map_give_its_extent(outside):
    planner = Planner(GridMap(np.zeros((20, 40), int), 0.1, (-1, 2, 0)))
    for ends, code in (
        ((outside, (0, 3)), "START_OUTSIDE_MAP"),
        (((0, 3), outside), "GOAL_OUTSIDE_MAP"),
    ):
        error = refusal(planner.plan, *ends)
        assert error.code == code
        assert error.extent == (-1, 2, 3, 4)
        assert error.place == outside
        assert "x -1.00 to 3.00 m and y 2.00 to 4.00 m" in error.message


@pytest.mark.parametrize("seed", range(25))
def test_the_reported_width_is_the_widest_disc_that_passes(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng, (70, 110))
    blocked = blocked_cells(grid) | (rng.random(grid.occupancy.shape) < 0.005)
    blocked[35] |= rng.random(blocked.shape[1]) < 0.25
    grid = GridMap(100 * blocked.astype(int), grid.resolution, grid.origin)
    planner = Planner(grid, PlannerConfig(robot_radius=5 * grid.resolution))
    obstacles, free = obstacle_shape(grid), np.argwhere(planner.costs() < np.inf)[:, ::-1]

    def passes(width, start, goal):
        floor = obstacles.convex_hull.difference(obstacles.buffer(width / 2, 32))
        parts = getattr(floor, "geoms", [floor])
        return any(distance_to(part, start) == distance_to(part, goal) == 0 for part in parts)

    errors = []
    for start, goal in in_metres(grid, rng.choice(free, (60, 2)) + 0.5):
        try:
            planner.plan(start, goal)
        except PlanningError as error:
            errors.append((error, start, goal))
    assert errors
    for error, start, goal in errors[:3]:
        slack = 0.02 * grid.resolution
        assert passes(min(error.available, error.needed) - slack, start, goal)
        assert not passes(error.available + slack, start, goal)
        assert (error.cause == "COARSE_GRID") == (error.available > error.needed + 1e-9)


def test_the_explanation_waits_until_it_is_read_and_survives_pickling(monkeypatch):
    diagnosis.passages.warm_up_explanations()
    calls, find = [], diagnosis.passages.bottlenecks
    monkeypatch.setattr(diagnosis.passages, "bottlenecks", lambda *a: calls.append(a) or find(*a))
    error = refusal(Planner(wall_with_doors()).plan, (1, 1), (5, 1))
    assert not calls
    copy = pickle.loads(pickle.dumps(error))
    assert copy.code == error.code
    assert copy.message == error.message
    assert len(calls) == 1


def slalom():
    return room(
        40, 40, *((x, 1.5 * (x % 4 == 0), x + 0.2, 40 - 1.5 * (x % 4 > 0)) for x in range(2, 40, 2))
    )


def test_running_out_of_time_is_a_timeout_and_leaves_the_planner_usable():
    hurried = Planner(slalom(), PlannerConfig(max_planning_time=1e-4))
    error = refusal(hurried.plan, (1, 1), (39, 1))
    assert error.code == "TIMEOUT"
    assert "max_planning_time" in error.message
    hurried.configure(PlannerConfig(max_planning_time=60))
    assert hurried.plan((1, 1), (39, 1)).length > 600


def test_cancelling_interrupts_a_search_or_a_preparation_midway():
    planner = Planner(slalom(), PlannerConfig(max_planning_time=60))
    expected = planner.plan((1, 1), (39, 1))
    for work, checks in (
        (lambda **o: planner.plan((1, 1), (39, 1), **o), 3),
        (planner.prepare, 40),
    ):
        answers = iter([False] * checks + [True])
        assert refusal(work, cancelled=answers.__next__).code == "CANCELLED"
        assert np.array_equal(planner.plan((1, 1), (39, 1)).poses, expected.poses)


def test_the_wall_that_is_named_parts_the_two_ends():
    cells = office().occupancy.copy()
    cells[5:118, 200:206] = 100
    error = refusal(Planner(GridMap(cells, 0.05)).plan, (1.3, 1.2), (14.6, 8.8))
    floors = ndimage.label(cells == 0)[0]
    column, row = (int(metres / 0.05) for metres in error.place)
    beside = floors[row - 7 : row + 8, column - 7 : column + 8]
    assert {floors[24, 26], floors[176, 292]} <= set(beside.ravel())


@pytest.mark.parametrize("seed", range(20))
def test_a_named_wall_has_the_starts_floor_on_one_side_only(seed):
    rng = np.random.default_rng(seed)
    cells = np.zeros(rng.integers(100, 2500, 2), np.int8)
    for y, x, length in rng.integers(0, (*cells.shape, 200), (30, 3)):
        cells[y : y + 2, x : x + length] = cells[y : y + length, x : x + 2] = 100
    for inset in (10, 20)[: 1 + seed % 2]:
        cells[inset : 100 - inset, [inset, 99 - inset]] = 100
        cells[[inset, 99 - inset], inset : 100 - inset] = 100
    cells[45:55, 45:55] = 0
    floors = ndimage.label(cells == 0)[0]
    ends = [
        np.array([50, 50]),
        rng.choice(np.argwhere(floors == np.bincount(floors.ravel()).argmax())),
    ]
    start, goal = ends[:: 1 if seed % 4 < 2 else -1]
    planner = Planner(GridMap(cells, 1), PlannerConfig(robot_radius=0, max_planning_time=60))
    error = refusal(planner.plan, start[::-1] + 0.5, goal[::-1] + 0.5)
    column, row = map(int, error.place)
    assert error.cause == "SOLID_WALL"
    assert cells[row, column] == 100
    assert (
        floors[tuple(start)] in floors[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    )
    beyond = ndimage.label(floors != floors[tuple(start)], np.ones((3, 3)))[0]
    assert beyond[row, column] == beyond[tuple(goal)]
