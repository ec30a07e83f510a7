"""Polygons, omni drives and cars."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from oracles import (
    assert_clear,
    assert_keeps_its_limits,
    assert_polygon_clear,
    in_metres,
    obstacle_shape,
    open_trips,
    placed,
    shared,
)
from scenes import cluttered, refusal, room
from shapely.geometry import box

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError, load_map
from astar_planner.search.lattice import tree

CART = [(0.5, 0.25), (-0.5, 0.25), (-0.5, -0.25), (0.5, -0.25)]
FORK = [
    (-0.3, -0.3),
    (0.7, -0.3),
    (0.7, -0.15),
    (0.2, -0.15),
    (0.2, 0.15),
    (0.7, 0.15),
    (0.7, 0.3),
    (-0.3, 0.3),
]
MODELS = [
    (model, reverse) for model in ("differential", "omni", "ackermann") for reverse in (False, True)
]
UP = math.pi / 2


def robot(model="differential", reverse=False, footprint=CART, **settings):
    defaults = {"minimum_turning_radius": 0.6, "max_planning_time": 60}
    return PlannerConfig(
        footprint=footprint, motion_model=model, allow_reverse=reverse, **defaults | settings
    )


def checked_plan(planner, start, goal, footprint=CART, obstacles=None):
    plan, config = planner.plan(start, goal), planner.config
    obstacles = obstacle_shape(planner.grid) if obstacles is None else obstacles
    assert tuple(plan.poses[0, : len(start)]) == tuple(start)
    assert tuple(plan.poses[-1, : len(goal)]) == tuple(goal)
    assert_polygon_clear(obstacles, plan.poses, footprint, config.footprint_padding)
    assert_keeps_its_limits(plan.poses, config)
    return plan


@pytest.mark.parametrize(("model", "reverse"), MODELS)
@pytest.mark.parametrize(("bottom", "width"), [(2.0, 0.75), (2.05, 0.75), (2.1, 0.6), (2.15, 0.6)])
def test_the_cart_passes_a_door_that_its_circle_cannot(model, reverse, bottom, width):
    grid = room(8, 5, (4, 0, 4.2, bottom), (4, bottom + width, 4.2, 5))
    checked_plan(Planner(grid, robot(model, reverse)), (1.5, 1, UP), (7, 4, 0))
    circle = Planner(grid, PlannerConfig(robot_radius=math.hypot(0.5, 0.25)))
    assert refusal(circle.plan, (1.5, 1), (7, 4)).code == "NO_VALID_PATH"


@pytest.mark.parametrize("yaw", [0, 0.4, 2, -2.9])
@pytest.mark.parametrize("model", ["differential", "omni", "ackermann"])
def test_a_fork_docks_round_a_pole_and_backs_off_it(model, yaw):
    grid = room(7, 7, (3.45, 3.45, 3.55, 3.55))
    dock = (3.5 - 0.35 * math.cos(yaw), 3.5 - 0.35 * math.sin(yaw), yaw)
    checked_plan(Planner(grid, robot(model, False, FORK)), (1, 1, 0), dock, FORK)
    checked_plan(Planner(grid, robot(model, True, FORK)), dock, (1, 1, 0), FORK)
    forwards_only = Planner(grid, robot(model, False, FORK))
    if model == "omni":  # it can waddle out, by sliding to each side in turn
        checked_plan(forwards_only, dock, (1, 1, 0), FORK)
    else:
        assert refusal(forwards_only.plan, dock, (1, 1, 0)).cause == "NO_ROOM_TO_TURN"


def test_a_pole_wholly_inside_the_footprint_is_a_collision():
    planner = Planner(room(6, 4, (4.35, 2, 4.4, 2.05)), robot())
    error = refusal(planner.plan, (1, 2, 0), (4, 2, 0))
    assert error.code == "GOAL_OCCUPIED"
    assert error.available == pytest.approx(0.35)
    checked_plan(planner, (1, 2, 0), (4, 2, UP))


@pytest.mark.parametrize(("reverse", "yaw"), [(False, -UP), (True, -UP), (True, UP)])
def test_a_car_parks_in_a_bay_off_an_aisle(reverse, yaw):
    grid = room(8, 3.3, (0, 0, 4, 1.3), (4.75, 0, 8, 1.3))
    checked_plan(Planner(grid, robot("ackermann", reverse)), (1, 2.3, 0), (4.375, 0.65, yaw))


def test_a_car_turns_round_in_a_dead_end_only_with_reverse():
    grid, ends = room(6, 1.6), ((3, 0.8, 0), (2, 0.8, math.pi))
    checked_plan(Planner(grid, robot("ackermann", True)), *ends)
    error = refusal(Planner(grid, robot("ackermann", False)).plan, *ends)
    assert error.code == "NO_VALID_PATH"
    assert error.cause == "NO_ROOM_TO_TURN"
    assert "allow_reverse" in error.message


def test_only_an_omni_robot_slides_into_a_slot():
    grid, ends = room(5, 4, (0, 0, 2, 1.5), (3.1, 0, 5, 1.5)), ((1, 3, 0), (2.55, 0.5, 0))
    checked_plan(Planner(grid, robot("omni")), *ends)
    assert (
        refusal(Planner(grid, robot("differential", True)).plan, *ends).cause == "NO_ROOM_TO_TURN"
    )


@pytest.mark.parametrize(("model", "reverse"), MODELS)
@pytest.mark.parametrize("name", ["nav2/depot", "nav2/warehouse", "stata_rotated/stata_basement"])
def test_trips_between_roomy_places_on_real_maps(name, model, reverse):
    grid, rng = load_map(shared(f"maps/{name}.yaml")), np.random.default_rng(0)
    planner, obstacles = Planner(grid, robot(model, reverse)), obstacle_shape(grid)
    for start, goal in open_trips(grid, 1.15, 6, seed=2):
        checked_plan(
            planner, (*start, rng.uniform(-3, 3)), (*goal, rng.uniform(-3, 3)), CART, obstacles
        )


@pytest.mark.parametrize("seed", range(36))
def test_random_shapes_on_random_maps(seed):
    rng = np.random.default_rng(seed)
    grid = cluttered(rng, (50, 90))
    angles = (np.arange(7) + rng.random(7)) * math.tau / 7
    radii = rng.uniform(1, 5, 7) * grid.resolution
    shape = np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]).tolist()
    config = robot(
        *MODELS[seed % 6],
        shape,
        footprint_padding=grid.resolution * rng.choice([0, 0.6]),
        minimum_turning_radius=grid.resolution * rng.uniform(2, 9),
        inflation_radius=8 * grid.resolution,
        path_spacing=grid.resolution * rng.choice([0.5, 1, 10]),
        smooth=rng.random() < 0.7,
        heuristic_weight=rng.choice([1, 1, 2]),
    )
    planner, obstacles, found = Planner(grid, config), obstacle_shape(grid), 0
    for _ in range(200):
        places = in_metres(grid, rng.random((2, 2)) * grid.occupancy.shape[::-1])
        ends = [(*place, rng.uniform(-3, 3)) for place in places]
        gap = min(obstacles.distance(placed(shape, end)) for end in ends) - config.footprint_padding
        if found < 3 and gap > 0.1 * grid.resolution:
            try:
                checked_plan(
                    planner, *(end[: rng.choice([2, 3, 3])] for end in ends), shape, obstacles
                )
                found += 1
            except PlanningError as error:
                if error.code != "NO_VALID_PATH" or not error.message:
                    raise
    assert found


@pytest.mark.parametrize(("model", "reverse"), MODELS)
def test_open_floor_and_short_hops(model, reverse):
    planner = Planner(room(12, 8), robot(model, reverse))
    assert checked_plan(planner, (1.2, 1.3), (10.1, 6.2)).length == pytest.approx(
        math.hypot(8.9, 4.9)
    )
    assert checked_plan(planner, (2, 4.01, 0), (9, 4.01, 0)).length == pytest.approx(7)
    assert checked_plan(planner, (4, 4, 0), (4.01, 4, 0)).length == pytest.approx(0.01)
    assert len(checked_plan(planner, (4, 4, 1), (4, 4, 1)).poses) == 2
    turn = checked_plan(planner, (4, 4, 1), (4, 4, -2))
    assert (turn.length == 0) == (model != "ackermann")


def test_a_round_car():
    grid, config = room(8, 5, (4, 0, 4.2, 3)), robot("ackermann", footprint="")
    plan = Planner(grid, config).plan((1, 1, math.pi - 1), (7, 1, 0))
    assert_clear(obstacle_shape(grid), plan.poses, 0.22)
    assert_keeps_its_limits(plan.poses, config)


def test_four_connected_polygons_keep_to_the_axes_between_their_links():
    planner = Planner(room(9, 6, (4, 0, 4.2, 4)), robot(connectivity=4))
    poses = checked_plan(planner, (1.01, 1.02, 0.7), (7.5, 1.3, -0.7)).poses
    steps = abs(np.diff(poses[:, :2], axis=0))
    assert np.hypot(*steps[steps.min(axis=1) > 1e-9].T).sum() < 0.5


@pytest.mark.parametrize("model", ["differential", "omni", "ackermann"])
def test_an_overlapping_start_escapes_without_deepening(model):
    grid = room(8, 5, (4, 0, 4.2, 3))
    plan, obstacles = (
        Planner(grid, robot(model, True)).plan((3.6, 1.5, 0.1), (7, 1, 0)),
        obstacle_shape(grid),
    )
    overlaps = np.array(
        [placed(CART, pose).intersection(obstacles).area for pose in plan.poses[:30]]
    )
    out = np.argmax(overlaps == 0)
    assert plan.escaped
    assert tuple(plan.poses[0]) == (3.6, 1.5, 0.1)
    assert (np.diff(overlaps) <= 1e-9).all()
    assert_polygon_clear(obstacles, plan.poses[out:], CART)
    assert_keeps_its_limits(plan.poses, robot(model, True))


def test_a_car_with_its_nose_in_a_wall_and_no_reverse_is_stuck():
    planner = Planner(room(8, 5, (4, 0, 6, 3)), robot("ackermann"))
    assert refusal(planner.plan, (3.6, 1.5, 0), (1, 1, 0)).code == "START_OCCUPIED"


def test_a_thin_wall_across_the_body_is_not_driven_through():
    planner = Planner(room(8, 5, (4, 0, 4.05, 5)), robot("ackermann"))
    assert refusal(planner.plan, (3.7, 1.5, 0), (7, 1.5, 0)).code == "START_OCCUPIED"


def test_unknown_cells_under_the_footprint_count_as_free():
    plan = Planner(room(8, 4, (1.55, 1.8, 2.45, 2.2), value=-1), robot()).plan((2, 2, 0), (6, 2, 0))
    assert not plan.escaped
    assert plan.length == pytest.approx(4)


def test_with_no_start_yaw_only_the_unknown_cells_under_the_chosen_pose_count_as_free():
    grid = room(8, 4, (1.55, 1.55, 2.45, 2.45), value=-1)
    plan = Planner(grid, robot()).plan((2, 2), (6, 3))
    assert not plan.escaped
    assert plan.request.start == (2, 2)
    cells, under = grid.occupancy.copy(), placed(CART, plan.poses[0]).buffer(1e-6)
    for y, x in np.argwhere(cells).tolist():
        cells[y, x] *= not under.intersects(box(x / 20, y / 20, (x + 1) / 20, (y + 1) / 20))
    assert_polygon_clear(obstacle_shape(GridMap(cells, 0.05)), plan.poses, CART)


@pytest.mark.parametrize("goal", [(1, 0.4), (7, 0.4)])
def test_with_no_start_yaw_a_car_on_unknown_cells_may_face_either_way(goal):
    grid = room(8, 0.8, (3.55, 0.2, 4.45, 0.6), value=-1)
    assert Planner(grid, robot("ackermann")).plan((4, 0.4), goal).length == pytest.approx(3)


def test_a_car_with_free_yaws_repeats_no_pose():
    planner = Planner(room(12, 8, (6, 0, 6.2, 4)), robot("ackermann", True))
    for y, other_y in np.random.default_rng(0).uniform(1, 7, (60, 2)):
        poses = planner.plan((1.5, y), (10.5, other_y)).poses
        assert np.hypot(*np.diff(poses[:, :2], axis=0).T).min() > 1e-8


@pytest.mark.parametrize("radius", [0.001, 0.02])
def test_a_tight_turn_does_not_crowd_the_poses_of_the_straights(radius):
    config = robot("ackermann", minimum_turning_radius=radius)
    plan = checked_plan(Planner(room(12, 6, (6, 0, 6.2, 4)), config), (1, 1, UP), (11, 1, 0))
    assert len(plan.poses) < 2 * plan.length / config.path_spacing


@pytest.mark.parametrize("goal_x", [4.9, 5.9])
def test_a_goal_moves_to_where_the_footprint_fits_and_can_get(goal_x):
    grid = room(8, 4, (5, 0, 5.2, 4))
    plan = Planner(grid, robot(tolerance=2)).plan((1, 2, 0), (goal_x, 2, 0))
    assert plan.poses[-1] == pytest.approx((4.475, 2, 0), abs=0.03)
    assert plan.goal_offset == pytest.approx(math.dist(plan.poses[-1, :2], (goal_x, 2)))
    assert_polygon_clear(obstacle_shape(grid), plan.poses, CART)


def test_refusals_give_the_bottleneck():
    narrow = Planner(room(8, 5, (4, 0, 4.05, 2), (4, 2.4, 4.05, 5)), robot())
    error = refusal(narrow.plan, (1, 1, 0), (7, 1, 0))
    assert error.cause == "NARROW_GAP"
    assert error.available == pytest.approx(0.4)
    assert error.needed == 0.5
    bend = Planner(room(6, 6, (0, 0.6, 5.4, 6)), robot())
    error = refusal(bend.plan, (1, 0.3, 0), (5.7, 5, UP))
    assert error.cause == "NO_ROOM_TO_TURN"
    assert error.available == pytest.approx(0.6)


def test_limits_of_time_and_memory_leave_the_planner_usable(monkeypatch):
    planner = Planner(room(40, 40, (20, 0, 21, 38)), robot(heuristic_weight=0))
    ends = (1, 1, 0), (39, 1, 0)
    planner.configure(replace(planner.config, max_planning_time=1e-4))
    assert refusal(planner.plan, *ends).code == "TIMEOUT"
    planner.configure(replace(planner.config, max_planning_time=60))
    with monkeypatch.context() as patch:
        patch.setattr(tree, "MEMORY_LIMIT", 1 << 10)
        patch.setattr("astar_planner.search.hybrid.tree.MOST_STATES", 100)
        assert refusal(planner.plan, *ends).code == "MEMORY_LIMIT"
    checked_plan(planner, *ends)


@pytest.mark.parametrize(
    ("footprint", "fault"),
    [
        ("[[1, 1], [-1, -1], [1, -1], [-1, 1]]", "crosses itself"),
        ("[[1, 0], [0, 0], [-1, 0]]", "degenerate"),
        ("[[1, 0]]", "degenerate"),
        ("[[1, 1], [2, 1], [1, 2]]", "does not contain its own origin"),
        ("[[1, 1], [-1, 1], [0, -1]", "must be"),
        ("[[1, 1], [-1, 1], [0]]", "each point"),
        ([(1, 1), (-1, math.nan), (0, -1)], "each point"),
        ([(math.cos(a), math.sin(a)) for a in np.linspace(0, 6, 300)], "at most 256"),
        (7, "must be"),
    ],
)
def test_a_bad_footprint_is_refused_by_name(footprint, fault):
    with pytest.raises(ValueError, match=fault) as caught:
        PlannerConfig(footprint=footprint)
    assert "footprint" in str(caught.value)


def test_footprints_as_people_write_them():
    texts = [
        " [ [.5, .25], [-.5,.25],\n[-0.5, -25e-2], [+0.5, -0.25], [0.5, 0.25] ]",
        np.array(CART),
    ]
    assert [len(yaml.safe_load(PlannerConfig(footprint=t).footprint)) for t in texts] == [4, 4]
    assert PlannerConfig(footprint="[]") == PlannerConfig()


def test_settings_that_cannot_work_are_refused():
    with pytest.raises(ValueError, match="connectivity must be 8"):
        robot("ackermann", connectivity=4)
    with pytest.raises(ValueError, match=r"minimum_turning_radius.* 250 cells"):
        Planner(GridMap([[0]], 0.05), robot("ackermann", minimum_turning_radius=60))


@pytest.mark.parametrize("name", ["burger", "cart", "car", "exploring"])
def test_presets_plan(name):
    (node,) = yaml.safe_load(
        (Path(__file__).parents[2] / f"config/{name}.yaml").read_text()
    ).values()
    config, grid = PlannerConfig(**node["ros__parameters"]), room(8, 5, (4, 0, 4.2, 3))
    plan = Planner(grid, config).plan((1, 1, 0), (7, 1, 0))
    assert config.footprint_padding == 0.03
    assert_clear(obstacle_shape(grid), plan.poses, 0.135)


@pytest.mark.parametrize("x", [0.85, 1.02])
def test_an_origin_on_the_footprints_edge_does_not_escape_through_a_wall(x):
    config = robot(footprint=[(0.4, 0.15), (0, 0.15), (0, -0.15), (0.4, -0.15)])
    planner = Planner(room(5, 5, (1, 0, 1.05, 5)), config)
    assert refusal(planner.plan, (x, 2.5, 0), (3, 2.5, 0)).code == "START_OCCUPIED"


@pytest.mark.parametrize("weight", [0, 1, 3])
@pytest.mark.parametrize(("model", "reverse"), MODELS[::2])
def test_a_new_planner_and_a_used_one_give_the_same_poses(model, reverse, weight):
    grid, config = room(9, 7, (4.4, 2, 4.6, 5)), robot(model, reverse, heuristic_weight=weight)
    used = Planner(grid, config)
    for ends in np.random.default_rng(0).uniform(
        [(1.5, 1.5, -3), (6, 1.5, -3)], [(3, 5.5, 3), (7.5, 5.5, 3)], (8, 2, 3)
    ):
        assert np.array_equal(used.plan(*ends).poses, Planner(grid, config).plan(*ends).poses)
