"""Keepouts, cost factors and one-way zones, for every kind of robot."""

import math
from dataclasses import replace

import numpy as np
import pytest
from oracles import (
    assert_clear,
    assert_keeps_its_limits,
    assert_polygon_clear,
    cheapest_costs,
    distance_to,
    in_metres,
    obstacle_shape,
)
from scenes import refusal, room
from shapely.geometry import Polygon
from shapely.ops import unary_union
from zoned import (
    assert_obeys,
    cells_touching,
    centres_in,
    one_way_cells,
    random_zones,
    rectangle,
)

from astar_planner import GridMap, Planner, PlannerConfig, PlanningError, Zone

BOX = [(0.25, 0.12), (-0.15, 0.12), (-0.15, -0.12), (0.25, -0.12)]
ROUND = PlannerConfig(robot_radius=0.12, inflation_radius=0.5, max_planning_time=60)
ROBOTS = {
    "round": ROUND,
    "differential": replace(ROUND, footprint=BOX),
    "omni": replace(ROUND, footprint=BOX, motion_model="omni", allow_reverse=True),
    "car": replace(ROUND, footprint=BOX, motion_model="ackermann", allow_reverse=True),
}
TWO_AISLES = room(10, 5, (2, 1.6, 8, 3.4))
LOWER = 2, 0, 8, 1.6
UPPER = 2, 3.4, 8, 5


def random_map(rng):
    cells = np.zeros(rng.integers(130, 220, 2), np.int8)
    for y, x, height, width in rng.integers(1, (*cells.shape, 25, 25), (8, 4)):
        cells[y : y + height, x : x + width] = 100
    return GridMap(cells, 0.05, (*rng.uniform(-9, 9, 2), rng.choice([0, rng.uniform(-3, 3)])))


def costs_under(grid, zones, config):
    """The costs of a map with the keepouts drawn in, times the factors."""
    cells = grid.occupancy.copy()
    for zone in zones:
        cells[cells_touching(grid, zone) if zone.keepout else []] = 100
    costs = Planner(GridMap(cells, grid.resolution, grid.origin), config).costs()
    for zone in zones:
        costs[centres_in(grid, zone)] *= zone.cost or 1
    return costs


def with_keepouts(grid, zones):
    return unary_union([obstacle_shape(grid), *(Polygon(z.corners) for z in zones if z.keepout)])


def assert_sound(grid, zones, poses, config):
    assert_obeys(grid, zones, poses)
    if config.footprint:
        assert_polygon_clear(with_keepouts(grid, zones), poses, BOX)
        assert_keeps_its_limits(poses, config)
    else:
        assert_clear(with_keepouts(grid, zones), poses, config.robot_radius)


@pytest.mark.parametrize("prepared", [False, True])
@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("seed", range(5))
def test_costs_match_dijkstra_on_the_directed_graph_as_zones_change(seed, connectivity, prepared):
    rng = np.random.default_rng(seed)
    grid = random_map(rng)
    config = replace(ROUND, connectivity=connectivity)
    planner = Planner(grid, config)
    zones = []
    for turn in range(4):
        zones = zones[1::2] + random_zones(rng, grid, 6 if turn < 3 else 0)
        planner.set_zones(zones)
        if prepared and turn % 2 == 0:
            planner.prepare()
        costs = costs_under(grid, zones, config)
        np.testing.assert_allclose(planner.costs(), costs, rtol=1e-6)
        start, *goals = rng.choice(np.argwhere(costs < np.inf)[:, ::-1], 9)
        best = cheapest_costs(costs, start, connectivity, one_way_cells(grid, zones))
        for x, y in goals:
            ends = in_metres(grid, np.array([start, (x, y)]) + 0.5)
            if best[y, x] == np.inf:
                assert refusal(planner.plan, *ends).code == "NO_VALID_PATH"
                continue
            plan = planner.plan(*ends)
            assert plan.cost == pytest.approx(best[y, x], rel=1e-5)
            assert_sound(grid, zones, plan.poses, config)
            assert not planner.is_blocked(plan)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("seed", range(3))
def test_no_path_runs_against_a_direction_or_touches_a_keepout(robot, seed):
    rng = np.random.default_rng(100 + seed)
    grid = random_map(rng)
    zones = random_zones(rng, grid, 6)
    planner = Planner(grid, replace(ROBOTS[robot], max_planning_time=3))
    planner.set_zones(zones)
    roomy = np.argwhere(costs_under(grid, zones, replace(ROUND, robot_radius=0.35)) < np.inf)
    found = 0
    for cells in rng.choice(roomy[:, ::-1], (10, 2)):
        ends = np.column_stack([in_metres(grid, cells + rng.random((2, 2))), rng.uniform(-3, 3, 2)])
        try:
            plan = planner.plan(*ends)
        except PlanningError:
            continue
        found += 1
        assert_sound(grid, zones, plan.poses, planner.config)
        assert not planner.is_blocked(plan)
        again = planner.replan(plan, plan.poses[len(plan.poses) // 3])
        assert_sound(grid, zones, again.poses, planner.config)
    assert found >= 6


@pytest.mark.parametrize("robot", ROBOTS)
def test_each_aisle_is_driven_its_own_way(robot):
    zones = [rectangle(*LOWER, direction=0), rectangle(*UPPER, direction=3.14)]
    planner = Planner(TWO_AISLES, ROBOTS[robot])
    west, east = (1, 0.8, 0), (9, 0.8, 0)
    before = planner.plan(east, west)
    planner.set_zones(zones)
    assert planner.is_blocked(before)
    assert planner.blocked_poses(before.poses)
    assert planner.plan(west, east).poses[:, 1].max() < 1.6
    for plan in (planner.replan(before, east), planner.plan((6, 0.8, 0), (5, 0.8, 0))):
        assert plan.poses[:, 1].max() > 3.4
        assert_sound(TWO_AISLES, zones, plan.poses, planner.config)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("yaw", [1.57, 1.2])
def test_two_opposite_lanes_can_be_crossed(robot, yaw):
    grid = room(6, 4)
    zones = [
        rectangle(2, 0, 3.02, 4, direction=yaw),
        rectangle(3.02, 0, 4, 4, direction=yaw - 3.14),
    ]
    planner = Planner(grid, ROBOTS[robot])
    planner.set_zones(zones)
    for ends in ([(1, 2, 0), (5, 2, 0)], [(5, 2, 3.14), (1, 2, 3.14)]):
        plan = planner.plan(*ends)
        assert plan.length < 5.5
        assert_sound(grid, zones, plan.poses, planner.config)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("degrees", [0, 3, 20, 44, 122])
def test_a_narrow_corridor_crosses_a_slanted_aisle_straight_both_ways(robot, degrees):
    yaw = math.radians(degrees)
    turn = np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])
    centres = (np.indices((160, 160))[::-1].transpose(1, 2, 0) + 0.5) * 0.05 - 4
    grid = GridMap(np.where(abs(centres @ turn[1]) < 0.35, 0, 100), 0.05, (-4, -4, 0))
    aisle = np.array([(-1.5, -9), (1.5, -9), (1.5, 9), (-1.5, 9)]) @ turn
    zones = [Zone(aisle, direction=yaw + math.pi / 2)]
    planner = Planner(grid, ROBOTS[robot])
    planner.set_zones(zones)
    for sign, heading in ((1, yaw), (-1, yaw + math.pi)):
        plan = planner.plan((*-3 * sign * turn[0], heading), (*3 * sign * turn[0], heading))
        assert 100 < plan.cost < math.inf
        assert plan.length < 6.2
        assert_sound(grid, zones, plan.poses, planner.config)
        assert not planner.is_blocked(plan)


@pytest.mark.parametrize(("degrees", "connectivity"), [(0, 4), (0, 8), (-20, 8)])
def test_no_staircase_along_a_slanted_border_goes_against_the_zone(degrees, connectivity):
    # Outside the zone, the free cells of this diagonal corridor touch only at their corners.
    y, x = np.indices((60, 60))
    grid = GridMap(np.where((y - x >= -3) & (y - x <= 1), 0, 100), 1.0)
    planner = Planner(grid, PlannerConfig(robot_radius=0.1, connectivity=connectivity))
    corners = [(10, 10.5), (50, 50.5), (50, 40), (10, 0)]
    planner.set_zones([Zone(corners, direction=math.radians(degrees))])
    assert planner.plan((3.5, 3.5), (56.5, 56.5)).length > 70
    assert refusal(planner.plan, (56.5, 56.5), (3.5, 3.5)).cause == "ONE_WAY"


@pytest.mark.parametrize("smooth", [False, True])
def test_a_path_across_two_opposite_zones_that_overlap_is_not_blocked(smooth):
    grid = room(10, 5)
    zones = [rectangle(2, 0, 8, 5, direction=yaw) for yaw in (1.7, 1.7 - math.pi)]
    planner = Planner(grid, replace(ROUND, smooth=smooth))
    planner.set_zones(zones)
    plan = planner.plan((1, 2), (9, 3))
    assert_sound(grid, zones, plan.poses, planner.config)
    assert not planner.is_blocked(plan)
    assert planner.blocked_poses(np.linspace((1, 2, 0), (9, 2, 0), 160))


def test_a_slanted_zone_lends_its_play_to_no_zone_that_it_overlaps():
    grid = room(10, 5)
    zones = [rectangle(4, 0, 4.5, 5, direction=yaw) for yaw in (math.pi / 2, 0.3)]
    planner = Planner(grid, ROUND)
    planner.set_zones(zones)
    assert_sound(grid, zones, planner.plan((1, 2.8), (9, 2.2)).poses, ROUND)


@pytest.mark.parametrize("degrees", [0, 3, 44])
def test_a_gate_thinner_than_a_cell_holds(degrees):
    lean = 9 * math.tan(math.radians(degrees))
    corners = [(5.03 + lean, -7), (5.07 + lean, -7), (5.07 - lean, 11), (5.03 - lean, 11)]
    planner = Planner(room(10, 4), ROUND)
    planner.set_zones([Zone(corners, direction=math.radians(degrees))])
    assert planner.plan((1, 2), (9, 2)).length == pytest.approx(8)
    assert refusal(planner.plan, (9, 2), (1, 2)).cause == "ONE_WAY"


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_robot_that_overshot_by_a_hair_is_not_sent_round(robot):
    planner = Planner(TWO_AISLES, ROBOTS[robot])
    planner.set_zones([rectangle(*LOWER, direction=0)])
    assert planner.plan((5.02, 0.8, 0), (4.97, 0.8, 0)).length < 0.06
    steps_back = [(5 - 0.09 * count, 0.8, 0) for count in range(1, 20)]
    assert refusal(planner.plan_through, (5, 0.8, 0), steps_back).cause == "ONE_WAY"


def test_a_route_that_clips_a_zones_border_keeps_its_cost():
    footprint = [(0.4, 0.2), (-0.2, 0.2), (-0.2, -0.2), (0.4, -0.2)]
    car = PlannerConfig(footprint=footprint, motion_model="ackermann", minimum_turning_radius=0.5)
    planner = Planner(room(7.5, 6.5), car)
    planner.set_zones([rectangle(0.5327, -1, 3.0562, 2.8078, direction=math.pi)])
    plan = planner.plan((1.347, 0.888, 1.766), (0.745, 3.814, -2.88))
    assert plan.length / 0.05 <= plan.cost < 130


def test_with_keepout_escape_the_rule_that_matters_is_still_the_one_named():
    planner = Planner(room(10, 5), replace(ROUND, keepout_escape=True, tolerance=0))
    here, far = (
        rectangle(1, 1, 3, 3, "Here", keepout=True),
        rectangle(9, 4, 10, 5, "Far", cost=2, keepout=True),
    )
    planner.set_zones([here, rectangle(7, 1, 9, 3, "Dock", keepout=True), far])
    assert "the keepout zone 'Dock'. " in refusal(planner.plan, (2, 2), (8, 2)).message
    assert planner.plan((2, 2), (11, 2), tolerance=3).goal_offset == pytest.approx(1.12, abs=0.05)
    planner.set_zones([here, rectangle(3, 0, 6, 5, "Ramp", direction=math.pi), far])
    error = refusal(planner.plan, (2.6, 2), (8, 2))
    assert (error.code, error.cause) == ("NO_VALID_PATH", "ONE_WAY")
    assert "closed by the one-way zone 'Ramp'," in error.message
    assert "'Ramp'" in refusal(planner.plan, (0.5, 4), (11, 2), tolerance=3).message


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_dear_zone_is_avoided_but_used_if_it_is_the_only_way(robot):
    planner = Planner(TWO_AISLES, ROBOTS[robot])
    planner.set_zones([rectangle(*LOWER, cost=4)])
    assert planner.plan((1, 0.8), (9, 0.8)).poses[:, 1].max() > 3.4
    planner.set_zones([*planner.zones, rectangle(*UPPER, keepout=True)])
    assert planner.plan((1, 0.8), (9, 0.8)).poses[:, 1].max() < 1.6


def test_zones_survive_new_maps_and_settings_and_a_change_redoes_only_its_own_cells():
    planner = Planner(room(50, 50))
    planner.set_zones([rectangle(5, 5, 45, 6, cost=3)])
    planner.update(room(60, 50))
    planner.configure(ROUND)
    assert planner.costs()[110, 500] == 3
    planner.set_zones([*planner.zones, rectangle(20, 20, 21, 21, keepout=True)])
    assert 1 <= (~planner._scene.space.field.ready).sum() <= 9
    planner.set_zones(None)
    assert np.array_equal(planner.costs(), Planner(room(60, 50), ROUND).costs())


def test_a_hole_is_left_out():
    planner = Planner(room(6, 6))
    hole = rectangle(2, 2, 4, 4, cost=1).corners
    planner.set_zones([rectangle(1, 1, 5, 5, keepout=True, holes=[hole])])
    assert planner.plan((2.5, 2.5), (3.5, 3.5)).length < 1.5


def test_a_masks_low_values_add_cost_so_a_preferred_lane_is_used():
    lanes = np.full((5, 10), 60)
    lanes[4] = lanes[:, 0] = lanes[:, 9] = 0
    lanes[0, 0] = -1
    planner = Planner(room(10, 5), ROUND)
    plain = planner.costs()
    planner.set_keepout(GridMap(lanes, 1.0))
    extra = np.kron(lanes.clip(0), np.ones((20, 20))) / 100 * ROUND.cost_weight
    np.testing.assert_allclose(planner.costs(), plain + extra, rtol=1e-6)
    assert planner.plan((0.5, 1.5), (9.5, 1.5)).poses[:, 1].max() > 3.9


ASIDE = [rectangle(0.9, 2, 1.3, 3, "Post", keepout=True), rectangle(8, 0, 10, 5, "Slow", cost=2)]
DOCK = rectangle(4, 0, 6, 1.6, "Dock", keepout=True)
WEST_ONLY = rectangle(*UPPER, "Aisle 2", direction=math.pi)


@pytest.mark.parametrize("robot", ["round", "differential"])
@pytest.mark.parametrize(
    ("zones", "start", "goal", "code", "cause", "names"),
    [
        ([DOCK], (1, 1), (5, 1), "GOAL_OCCUPIED", "KEEPOUT", ["Dock"]),
        ([DOCK], (5, 1), (1, 1), "START_OCCUPIED", "KEEPOUT", ["Dock"]),
        ([DOCK, WEST_ONLY], (1, 1), (9, 1), "NO_VALID_PATH", "ONE_WAY", ["Dock", "Aisle 2"]),
        (
            [rectangle(4, 0, 6, 5, "Ramp", direction=3.14)],
            (1, 1),
            (9, 1),
            "NO_VALID_PATH",
            "ONE_WAY",
            ["Ramp"],
        ),
        ([DOCK], (1, 1), (5, 2.5), "GOAL_OCCUPIED", "OBSTACLE", []),
    ],
)
def test_a_refusal_names_just_the_zones_that_cause_it(
    robot, zones, start, goal, code, cause, names
):
    planner = Planner(TWO_AISLES, ROBOTS[robot])
    planner.set_zones([ASIDE[0], *zones, ASIDE[1]])
    everything = planner.zones
    error = refusal(planner.plan, start, goal)
    planner.set_zones(None)  # the explanation is of the zones as they were
    assert (error.code, error.cause) == (code, cause)
    assert [zone.name for zone in everything if zone.name in error.message] == names
    assert "correct the map" not in error.message
    assert "localisation" not in error.message
    if names:
        assert min(distance_to(Polygon(zone.corners), error.place) for zone in zones) < 0.1


def test_a_refusal_blames_the_mask_only_if_there_is_a_way_without_it():
    mask = GridMap(np.full((5, 1), 100), 1.0, (4, 0, 0))
    for grid, cause in ((TWO_AISLES, "KEEPOUT"), (room(10, 5, (7, 0, 7.2, 5)), "SOLID_WALL")):
        planner = Planner(grid)
        planner.set_keepout(mask)
        error = refusal(planner.plan, (1, 1), (9, 1))
        assert error.cause == cause
        assert ("keepout mask" in error.message) == (cause == "KEEPOUT")


def test_a_goal_moves_to_a_place_that_the_directions_let_the_robot_reach():
    planner = Planner(room(10, 2), ROUND)
    planner.set_zones([rectangle(4, 0, 8, 2, direction=math.pi)])
    plan = planner.plan((1, 1), (5, 1), tolerance=1.5)
    assert plan.poses[-1, :2] == pytest.approx((4.5, 1), abs=0.55)
    assert_obeys(planner.grid, planner.zones, plan.poses)


@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("as_a_mask", [False, True])
def test_keepout_escape_takes_the_shortest_way_out_that_leads_to_the_goal(robot, as_a_mask):
    # The nearest edge is behind a wall, and the next leads into a pocket.
    grid = room(10, 6, (0, 1.2, 8, 1.3), (0, 4, 3.2, 4.1))
    zone = rectangle(3, 1, 8, 4.1, keepout=True)
    planner = Planner(grid, replace(ROBOTS[robot], keepout_escape=True))
    if as_a_mask:
        planner.set_keepout(GridMap(np.full((31, 50), 100), 0.1, (3, 1, 0)))
    else:
        planner.set_zones([zone])
    plan = planner.plan((3.8, 1.9, 1.57), (9, 5, 0))
    assert plan.escaped
    assert plan.poses[[0, -1]].tolist() == [[3.8, 1.9, 1.57], [9, 5, 0]]
    way_out = plan.poses[: plan.clear_from + 1]
    assert 2.2 < np.hypot(*np.diff(way_out[:, :2], axis=0).T).sum() < 2.9
    assert_sound(grid, [], plan.poses, planner.config)
    assert_sound(grid, [zone], plan.poses[plan.clear_from :], planner.config)
    assert not planner.is_blocked(plan)
    assert planner.replan(plan, plan.poses[10]).escaped
    planner.patch(60, 60, np.full((2, 40), 100))
    assert planner.is_blocked(plan)


@pytest.mark.parametrize(
    ("corners", "rules", "words"),
    [
        ([(0, 0), (1, 0)], {"keepout": True}, "corners"),
        ([(0, 0), (1, 0), (math.nan, 1)], {"keepout": True}, "corners"),
        ([(0, 0), (1, 1), (1, 0), (0, 1)], {"keepout": True}, "cross itself"),
        ([(0, 0), (1, 0), (0, 1)], {"cost": 0.5}, "0.5"),
        ([(0, 0), (1, 0), (0, 1)], {"direction": 90}, "radians"),
        ([(0, 0), (1, 0), (0, 1)], {}, "needs a rule"),
    ],
)
def test_a_bad_zone_is_refused(corners, rules, words):
    with pytest.raises(ValueError, match=words):
        Zone(corners, **rules)


def test_what_is_not_zones_changes_nothing():
    planner = Planner(TWO_AISLES)
    planner.set_zones([DOCK])
    for bad in (DOCK, [DOCK, "Dock"], [DOCK] * 2001):
        with pytest.raises(ValueError, match="zones"):
            planner.set_zones(bad)
    assert planner.zones == (DOCK,)
