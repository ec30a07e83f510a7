"""A changing world: updates, patches, replanning, deadlines, costmaps and keepout masks."""

import math
import threading
from dataclasses import replace

import numpy as np
import pytest
from oracles import (
    assert_clear,
    assert_keeps_its_limits,
    assert_polygon_clear,
    blocked_cells,
    distance_to,
    in_metres,
    obstacle_shape,
)
from scenes import cluttered, refusal, room

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError

BOX = [(0.2, 0.12), (-0.2, 0.12), (-0.2, -0.12), (0.2, -0.12)]
ROBOTS = {
    "circle": PlannerConfig(robot_radius=0.12, inflation_radius=0.4),
    "4-connected": PlannerConfig(robot_radius=0.12, connectivity=4, allow_unknown=True),
    "polygon": PlannerConfig(footprint=BOX, inflation_radius=0.4, max_planning_time=60),
    "car": PlannerConfig(
        footprint=BOX, motion_model="ackermann", allow_reverse=True, max_planning_time=60
    ),
}


def outcome(planner, start, goal):
    try:
        return pytest.approx(planner.plan(start, goal).cost, rel=1e-5)
    except PlanningError as error:
        return str(error)


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("seed", range(3))
def test_after_any_changes_the_answers_are_those_of_a_fresh_planner(seed, robot, prepared):
    rng = np.random.default_rng(seed)
    cells, origin = (
        room(10, 8, (3, 0, 3.2, 8), (6.4, 1, 6.5, 8), (3, 4, 9, 4.2)).occupancy.copy(),
        (0, 0, 0),
    )
    planner, mask, found = Planner(GridMap(cells, 0.05), ROBOTS[robot]), None, 0
    for step in range(14):
        if prepared and step % 4 == 0:
            planner.prepare()
        for _ in range(rng.integers(1, 4)):
            value = rng.choice([0, 0, 0, 100, -1])
            y, x = rng.integers(0, cells.shape)
            window = cells[y:, x:][: rng.integers(1, 25 if value else 70), : rng.integers(1, 70)]
            window[:] = value
            if step % 2:
                planner.patch(x, y, window)
        if step == 8:
            cells, origin = np.pad(cells, ((7, 0), (0, 30))), (0, -0.35, 0)
        if step == 5:
            planner.set_keepout(mask := GridMap([[100, 0], [0, 100]], 0.4, (1, 1, 0.3)))
        if step % 2 == 0:
            planner.update(GridMap(cells, 0.05, origin))
        fresh = Planner(GridMap(cells, 0.05, origin), ROBOTS[robot])
        fresh.set_keepout(mask)
        for start, goal in rng.uniform((0, 0, -3), (10, 7.6, 3), (5, 2, 3)):
            expected, actual = outcome(fresh, start, goal), outcome(planner, start, goal)
            assert getattr(actual, "expected", actual) == expected
            found += not isinstance(expected, str)
        if step % 5 == 4:
            assert np.array_equal(planner.costs(), fresh.costs())
            assert planner.grid.same_as(fresh.grid)
    assert found > 5


def test_stale_landmarks_do_not_hide_a_new_door():
    planner = Planner(room(30, 30, (15, 0, 15.2, 28)))
    planner.prepare()
    assert planner.plan((13, 3), (17, 3)).length > 50
    planner.patch(300, 160, np.zeros((40, 4), int))
    assert planner.plan((13, 3), (17, 3)).length < 14


HALL = room(20, 20, (4, 0, 4.2, 17), (9, 3, 9.2, 20), (14, 0, 14.2, 17), (17, 18, 18, 20))
ACROSS = (1, 1), (19, 1)


def with_people(grid, rng):
    cells = grid.occupancy.copy()
    for y, x in rng.integers(40, 330, (4, 2)):
        cells[y : y + 8, x : x + 8] = 100
    return GridMap(cells, grid.resolution, grid.origin)


def effort(planner, mask=None):
    """Return a planner's expansions as a share of a fresh one's, whose cost it must match."""
    fresh = Planner(planner.grid)
    fresh.set_keepout(mask)
    ours, theirs = planner.plan(*ACROSS), fresh.plan(*ACROSS)
    assert ours.cost == pytest.approx(theirs.cost, rel=1e-5)
    return ours.expanded / theirs.expanded


@pytest.mark.parametrize("were_there_first", [False, True])
def test_people_who_walk_about_leave_a_planner_prepared(were_there_first):
    rng = np.random.default_rng(0)
    planner = Planner(with_people(HALL, rng) if were_there_first else HALL)
    planner.prepare()
    if were_there_first:
        planner.update(with_people(HALL, rng))
        planner.prepare()
    efforts = [planner.update(with_people(HALL, rng)) and effort(planner) for _ in range(8)]
    assert 0 < np.median(efforts) < 0.3


def test_preparing_succeeds_although_the_map_changes_at_every_chance():
    rng = np.random.default_rng(1)
    planner = Planner(HALL)
    changes = []

    def change():
        changes.append(planner.update(with_people(HALL, rng)))

    for _ in range(2):
        planner.prepare(cancelled=change)
        assert effort(planner) <= 1.2
    assert len(changes) > 20
    assert effort(planner) < 0.4


@pytest.mark.parametrize(("left", "bottom"), [(0, 0), (33, 0), (7, 70), (-5, -3)])
def test_a_map_that_grows_or_shifts_stays_prepared(left, bottom):
    planner = Planner(HALL)
    planner.prepare()
    cells = np.pad(HALL.occupancy, 100, constant_values=-1)[100 - bottom : 520, 100 - left : 510]
    planner.update(GridMap(cells, 0.05, (-0.05 * left, -0.05 * bottom, 0)))
    assert effort(planner) < 0.4


def test_a_way_through_a_maps_new_part_is_found():
    planner = Planner(HALL)
    planner.prepare()
    cells = np.pad(HALL.occupancy, ((40, 0), (0, 0)))
    planner.update(GridMap(cells, 0.05, (0, -2, 0)))
    assert effort(planner)
    assert planner.plan(*ACROSS).length < 22


def test_a_new_keepout_mask_keeps_the_planner_prepared():
    planner = Planner(HALL)
    planner.prepare()
    for mask in (GridMap([[100]], 1.0, (6, 9, 0)), GridMap([[100]], 1.0, (11, 9, 0)), None):
        planner.set_keepout(mask)
        assert effort(planner, mask) < 0.6


def test_another_map_of_the_same_size_is_prepared_in_its_own_right():
    planner = Planner(room(20, 20))
    planner.prepare()
    planner.update(HALL)
    planner.prepare()
    assert effort(planner) < 0.4


def test_a_wall_that_lasts_becomes_part_of_what_is_prepared():
    cells = HALL.occupancy.copy()
    cells[:60, 280:284] = 0
    cells[300:310, 20:200:20] = 100
    planner = Planner(GridMap(cells, 0.05))
    planner.prepare()
    planner.patch(280, 0, np.full((60, 4), 100))
    at_first = effort(planner)
    for x in range(20, 200, 20):
        planner.patch(x, 300, np.zeros((10, 1), int))
        planner.prepare()
    assert effort(planner) < at_first / 2


def test_an_update_redoes_only_its_surroundings_and_says_whether_anything_changed():
    planner = Planner(room(50, 50))
    planner.costs()
    assert planner.update(room(50, 50, (20, 20, 21, 21)))
    assert 1 <= (~planner._scene.space.field.ready).sum() <= 9
    assert not planner.update(room(50, 50, (20, 20, 21, 21)))
    assert not planner.patch(400, 400, [[100]])


def test_a_patch_changes_neither_the_callers_map_nor_an_earlier_refusal():
    grid = room(6, 4, (3, 0, 3.05, 4))
    planner = Planner(grid)
    planner.patch(60, 10, np.zeros((6, 1), int))
    error, snapshot = refusal(planner.plan, (1, 1), (5, 1)), planner.grid
    planner.patch(60, 0, np.zeros((80, 1), int))
    assert error.available == pytest.approx(0.3)
    assert [(g.occupancy > 0).sum() for g in (grid, snapshot, planner.grid)] == [80, 74, 0]


@pytest.mark.parametrize(
    "patch", [(-1, 0, [[100]]), (39, 0, [[100, 100]]), (0.5, 0, [[100]]), (0, 0, [[101]])]
)
def test_a_bad_patch_changes_nothing(patch):
    planner = Planner(room(2, 2))
    with pytest.raises(ValueError, match=r"patch|occupancy"):
        planner.patch(*patch)
    assert not planner.grid.occupancy.any()


def test_patches_while_another_thread_prepares():
    grid = room(20, 20, (10, 0, 10.2, 18))
    planner, done, rng = Planner(grid), threading.Event(), np.random.default_rng(0)

    def prepare_again_and_again():
        while not done.is_set():
            planner.costmap()
            planner.prepare()

    thread = threading.Thread(target=prepare_again_and_again)
    thread.start()
    try:
        for _ in range(60):
            planner.patch(200, rng.integers(0, 330), np.full((30, 4), rng.choice([0, 100, 100])))
            assert planner.plan((8, 2), (12, 2)).cost == outcome(
                Planner(planner.grid), (8, 2), (12, 2)
            )
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("robot", ["circle", "polygon", "car"])
def test_jitter_never_changes_the_side_and_closing_it_does(robot):
    obstacle, rng = (5, 3, 6, 5), np.random.default_rng(0)
    planner = Planner(room(11, 8, obstacle), ROBOTS[robot])

    def side(plan):
        return np.sign(plan.poses[abs(plan.poses[:, 0] - 5.5).argmin(), 1] - 4)

    plan = planner.plan((2, 4, 0), (9, 4, 0))
    first, fresh_sides, obstacles = side(plan), set(), obstacle_shape(planner.grid)
    for _ in range(100):
        start = (*rng.uniform((1.92, 3.92), (2.08, 4.08)), 0)
        plan, fresh = planner.replan(plan, start), planner.plan(start, (9, 4, 0))
        fresh_sides.add(side(fresh))
        assert side(plan) == first
        assert tuple(plan.poses[0]) == start
        assert tuple(plan.poses[-1]) == (9, 4, 0)
        assert 1 <= plan.bound <= 1.05
        assert plan.cost <= plan.bound * fresh.cost * (1 + 1e-9)
        assert_clear(obstacles, plan.poses, 0.12)
        if robot != "circle":
            assert_keeps_its_limits(plan.poses, planner.config)
    assert fresh_sides == {-1, 1}
    assert not planner.is_blocked(plan)
    planner.update(room(11, 8, obstacle, (5, 4, 6, 8) if first > 0 else (5, 0, 6, 4)))
    assert planner.is_blocked(plan)
    assert side(planner.replan(plan, start)) == -first


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_robot_that_follows_its_plans_arrives_and_takes_a_shortcut_that_opens(robot):
    planner = Planner(room(10, 10, (5, 0, 5.2, 8)), ROBOTS[robot])
    plan = planner.plan((2, 1, 1), (8, 1, 0))
    for step in range(200):
        if step == 3:
            before = plan.length
            planner.update(room(10, 10, (5, 0, 5.2, 2), (5, 3.5, 5.2, 8)))
        plan = planner.replan(plan, plan.poses[min(7, len(plan.poses) - 1)])
        assert step != 3 or plan.length < 0.7 * before
        assert np.hypot(*np.diff(plan.poses[:, :2], axis=0).T).max() <= 0.05 * (1 + 1e-5)
        if plan.length == 0:
            break
    assert plan.poses.tolist() == [[8, 1, 0]] * 2


@pytest.mark.parametrize("robot", ["circle", "car"])
def test_shorter_deadlines_give_valid_paths_within_their_bound(monkeypatch, robot):
    grid = GridMap(100 * blocked_cells(cluttered(np.random.default_rng(1), (300, 301))), 0.1)
    planner, obstacles = (
        Planner(grid, replace(ROBOTS[robot], max_planning_time=60)),
        obstacle_shape(grid),
    )
    free = np.argwhere(planner.costs() == 1)[:, ::-1]
    ends = [(*place, 2) for place in in_metres(grid, free[[0, -1]] + 0.5)]
    best, bounds, clock = planner.plan(*ends), set(), []
    # Each look at the clock takes a second, so the deadlines do not depend on this computer.
    monkeypatch.setattr(
        "astar_planner.core.deadline.time",
        type("Time", (), {"monotonic": lambda: clock.append(0) or len(clock)}),
    )
    monkeypatch.setattr("astar_planner.search.lattice.runner._SLICE", 100)
    for seconds in (int(1.3**n) for n in range(4, 38)):
        planner = Planner(grid, replace(planner.config, max_planning_time=seconds))
        try:
            plan = planner.plan(*ends)
        except PlanningError as error:
            bounds.add(error.code)
            continue
        bounds.add("optimal" if plan.bound == 1 else "bounded")
        assert best.cost * (1 - 1e-5) <= plan.cost <= best.cost * plan.bound * (1 + 1e-5)
        assert_clear(obstacles, plan.poses, 0.12)
    assert bounds == {"TIMEOUT", "bounded", "optimal"}


def nav2_costmap():
    cells = room(8, 6, (4, 0, 4.2, 3)).occupancy.copy()
    cells[:80, 70:94] = np.maximum(cells[:80, 70:94], 99)
    cells[80:90, 70:94] = 70
    return GridMap(cells, 0.05)


def test_a_costmap_is_not_inflated_twice():
    grid = nav2_costmap()
    planner = Planner(grid, PlannerConfig(map_type="costmap"))
    assert np.array_equal(planner.costmap()[9:-9, 9:-9], grid.occupancy[9:-9, 9:-9])
    assert planner.costs()[85, 80] == pytest.approx(1 + 2 * 70 / 98)
    assert planner.plan((3.48, 1), (1, 1)).escaped is False
    assert planner.plan((3.55, 1), (1, 1)).escaped
    assert "(99)" in refusal(planner.plan, (1, 1), (3.55, 1)).message
    planner.patch(80, 80, np.full((40, 1), 99))
    assert "(99) close the way" in refusal(planner.plan, (1, 1), (7, 1)).message


@pytest.mark.parametrize("robot", ["circle", "polygon", "car"])
def test_on_a_costmap_the_centre_keeps_off_99_and_the_body_off_100(robot):
    cells = nav2_costmap().occupancy.copy()
    cells[:100, 30] = cells[20:, 130] = 99
    grid = GridMap(cells, 0.05)
    poses = (
        Planner(grid, replace(ROBOTS[robot], map_type="costmap", cost_weight=0))
        .plan((0.6, 1, 0), (7.4, 5, 0))
        .poses
    )
    assert 0 < distance_to(obstacle_shape(grid, cells >= 99), poses) < 0.11
    assert_clear(obstacle_shape(grid, cells == 100), poses, 0.12)


@pytest.mark.parametrize("robot", ["circle", "car"])
@pytest.mark.parametrize(
    ("resolution", "yaw"), [(0.013, 0), (0.05, 0), (0.37, 0), (0.02, 0.6), (0.3, -2)]
)
def test_a_keepout_mask_keeps_the_whole_body_out(robot, resolution, yaw):
    side = round(1.5 / resolution)
    corner = (5, 4) - in_metres(GridMap([[0]], resolution, (0, 0, yaw)), (side / 2 + 1,) * 2)
    mask = GridMap(
        np.pad(np.full((side, side), 100), 1, constant_values=-1), resolution, (*corner, yaw)
    )
    zone = obstacle_shape(
        GridMap([[0]], side * resolution, (*in_metres(mask, (1, 1)), yaw)), np.array([[False]])
    )
    zone = type(zone)(zone.interiors[0])
    planner = Planner(room(10, 8), replace(ROBOTS[robot], cost_weight=0))
    planner.set_keepout(mask)
    planner.update(room(11, 8))
    poses = planner.plan((1, 4, 0), (9, 4, 0)).poses
    assert 0.12 <= distance_to(zone, poses) < 0.4
    if robot == "car":
        assert_polygon_clear(zone, poses, BOX)
    planner.set_keepout(None)
    assert planner.plan((1, 4, 0), (9, 4, 0)).length == pytest.approx(8)


def test_an_aligned_mask_covers_just_its_own_cells():
    planner, mask = (
        Planner(room(5, 5)),
        room(5, 5, (2, 1, 3, 4), resolution=float(np.float32(0.05))),
    )
    planner.set_keepout(mask)
    assert np.array_equal(planner.costmap() == 100, mask.occupancy == 100)
    assert math.isinf(planner.costs()[50, 50])


@pytest.mark.parametrize("robot", ["circle", "polygon"])
def test_a_plan_is_blocked_by_a_wall_at_its_start_but_not_by_its_own_overlap(robot):
    planner = Planner(room(5, 5), ROBOTS[robot])
    plan = planner.plan((1, 1, 0), (4, 1, 0))
    planner.patch(21, 0, np.full((100, 1), 100))
    assert planner.is_blocked(plan)
    for grid in (room(5, 5, (0, 0, 0.9, 5)), room(5, 5, (0.95, 0.95, 1.05, 1.05), value=-1)):
        planner.update(grid)
        for goal in ((4, 1, 0), (1.15, 1, 0)):
            assert not planner.is_blocked(planner.plan((1, 1, 0), goal))


@pytest.mark.parametrize("robot", ["circle", "polygon"])
@pytest.mark.parametrize("start", [(1.0, 1.7, 1), (1.0 + 1e-9, 1.7, 2)])
def test_replanning_at_the_goal(robot, start):
    planner = Planner(room(5, 5), ROBOTS[robot])
    plan = planner.replan(planner.plan((2.5, 0.7, 0), (1.0, 1.7, 2)), start)
    assert plan.poses[[0, -1]].tolist() == [list(start), [1, 1.7, 2]]
    assert plan.length < 1e-06


def test_replanning_returns_to_a_goal_that_can_now_be_reached():
    planner = Planner(room(5, 5, (3.2, 0, 3.25, 5)), PlannerConfig(tolerance=0.5))
    plan = planner.plan((1, 2.5), (3.02, 2.5))
    planner.update(room(5, 5))
    assert plan.goal_offset > 0 == planner.replan(plan, (1.5, 2.5)).goal_offset


def test_arguments_of_the_wrong_type_are_named():
    planner = Planner(room(1, 1))
    for call, name in (
        (planner.update, "grid"),
        (planner.configure, "config"),
        (planner.set_keepout, "mask"),
    ):
        with pytest.raises(ValueError, match=f"{name} must be a"):
            call({"a": 1})
    with pytest.raises(ValueError, match="plan must be a Plan"):
        planner.replan(None, (1, 1))


@pytest.mark.parametrize("wall_top", [8.5, 10])
@pytest.mark.parametrize("along_x", [False, True])
def test_a_new_door_is_seen_wherever_an_earlier_patch_ended_among_the_tiles(wall_top, along_x):
    turn = slice(None, None, -1 if along_x else 1)
    cells = room(10, 10, (4.8, 0, 4.85, wall_top)).occupancy
    cells, door, ends = cells.T if along_x else cells, (24, 1)[turn], ((4, 1.6), (6, 1.6))
    for speck in (*range(44, 53), *range(139, 147)):
        planner = Planner(GridMap(cells, 0.05))
        planner.prepare()
        planner.patch(*(speck, 30)[turn], [[100]])
        planner.patch(*(96, 20)[turn], np.zeros(door))
        trip = [end[turn] for end in ends]
        assert planner.plan(*trip).cost == outcome(Planner(planner.grid), *trip)


@pytest.mark.parametrize("footprint", ["", BOX])
@pytest.mark.parametrize("start", [(2, 2, 0), (4.5, 4.6, 0), (7, 5.03, 0)])
def test_a_4_connected_route_is_rejoined_along_the_axes(footprint, start):
    planner = Planner(room(15, 10), PlannerConfig(connectivity=4, footprint=footprint))
    plan = planner.replan(planner.plan((5, 5, 0), (14, 5, 0)), start)
    steps = np.diff(plan.poses[:, :2], axis=0)
    assert np.hypot(*steps[(abs(steps) > 1e-6).all(axis=1)].T).sum() < 0.3


@pytest.mark.parametrize("footprint", ["", BOX])
@pytest.mark.parametrize(("under", "value"), [((1.9, 1.9, 2.1, 2.1), -1), ((1, 1, 1.85, 3), 100)])
def test_an_obstacle_on_the_way_out_of_an_awkward_start_blocks_the_plan(footprint, under, value):
    planner = Planner(room(8, 4, under, value=value), PlannerConfig(footprint=footprint))
    plan = planner.plan((2, 2, 0), (7, 2, 0))
    assert plan.clear_from > 0
    assert not planner.is_blocked(plan)
    planner.patch(41 if value < 0 else 44, 40, [[100]])
    assert planner.is_blocked(plan)
