"""The lifecycle node, over real DDS on generated interfaces."""

import math

import numpy as np
import pytest

pytest.importorskip("bond.msg", reason="bond is not generated")
pytest.importorskip("map_msgs.msg", reason="map_msgs is not generated")
pytest.importorskip("nav2_msgs.srv", reason="nav2_msgs is not generated")

import rclpy
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point32, Polygon
from nav2_files import CART, PLANNERS, nav2_file
from nav2_msgs.srv import IsPathValid
from nav2_peers import Costmap, Manager, restarted, running_server
from nav_msgs.msg import OccupancyGrid, Path
from node_session import BACK_AND_FORTH, DIVIDED, GOAL, Navigator
from oracles import assert_clear, obstacle_shape
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from scenes import FLICKER_GOAL, FLICKER_START, flickering, room

from astar_planner.ros.messages import poses_from
from astar_planner.simulation.client import stamped

DOORWAY = 60, 50
SHUT = np.full((30, 4), 100, np.int8)
NO_VALID_PATH = 208
UNKNOWN = 200


@pytest.fixture
def files():
    return [nav2_file()]


@pytest.fixture
def server(tmp_path, files):
    with running_server(tmp_path, *files) as session:
        yield session


@pytest.fixture
def manager(server):
    return Manager(server)


@pytest.fixture
def navigator(server):
    return Navigator(server)


def result_of(navigator, goal=GOAL, **options):
    return navigator.result(navigator.send(goal, **options))[1]


def values_of(server, names):
    reply = server.parameters(GetParameters, "get_parameters", names=list(names))
    return dict(zip(names, map(parameter_value_to_python, reply.values), strict=True))


def test_it_serves_only_while_active_through_pause_resume_and_reset(server, manager, navigator):
    Costmap(server, DIVIDED)
    assert manager.state() == "unconfigured"
    for transition, state in [
        ("configure", "inactive"),
        ("activate", "active"),
        ("deactivate", "inactive"),
        ("activate", "active"),
        ("deactivate", "inactive"),
        ("cleanup", "unconfigured"),
        ("configure", "inactive"),
        ("activate", "active"),
        ("active_shutdown", "finalized"),
    ]:
        assert manager.change(transition)
        assert manager.state() == state
        handle = navigator.send(GOAL)
        assert handle.accepted == (state == "active")
        if handle.accepted:
            poses = poses_from(navigator.result(handle)[1].path)
            assert_clear(obstacle_shape(DIVIDED), poses, 0.23)


@pytest.mark.parametrize("before", [[], ["configure"]], ids=["unconfigured", "inactive"])
def test_an_impossible_transition_is_refused_and_shutdown_is_not(manager, before):
    assert all(map(manager.change, before))
    assert not manager.change("deactivate")
    assert manager.change(f"{manager.state()}_shutdown")
    assert manager.state() == "finalized"


def test_each_activation_forms_a_new_bond_and_each_pause_breaks_it(server, manager):
    assert manager.change("configure")
    assert not manager.beats
    for _ in range(2):
        assert manager.change("activate")
        server.wait(lambda: manager.beats and manager.beats[-1].active)
        assert manager.change("deactivate")
        server.wait(lambda: not manager.beats[-1].active)
    assert {beat.id for beat in manager.beats} == {"planner_server"}
    assert len({beat.instance_id for beat in manager.beats}) == 2


def test_the_bond_beats_through_a_long_search_which_a_pause_aborts(server, manager, navigator):
    Costmap(server, room(150, 150, (75, 0, 76, 148)))
    manager.start_up()
    for name, value in (("heuristic_weight", 0), ("path_spacing", 1), ("max_planning_time", 100)):
        assert server.set(name, value).successful
    server.wait(lambda: "Planning on" in server.log())
    handle = navigator.send(BACK_AND_FORTH)
    result = handle.get_result_async()
    manager.beats.clear()
    server.wait(lambda: len(manager.beats) >= 45)  # longer than the manager would wait for one
    assert not result.done()
    assert all(beat.active for beat in manager.beats)
    assert manager.change("deactivate")
    assert navigator.outcome(result).status == GoalStatus.STATUS_ABORTED


def test_a_late_start_is_not_misled_by_the_latched_costmap(server, manager, navigator):
    costmap = Costmap(server, DIVIDED)
    costmap.patch(*DOORWAY, SHUT)
    manager.start_up()
    assert result_of(navigator).error_code == NO_VALID_PATH


def test_a_restart_between_patches(server, manager, navigator):
    costmap = Costmap(server, DIVIDED)
    manager.start_up()
    assert result_of(navigator).error_code == 0
    with restarted(server, meanwhile=lambda: costmap.patch(*DOORWAY, SHUT)):
        Manager(server).start_up()
        again = Navigator(server)
        assert result_of(again).error_code == NO_VALID_PATH
        costmap.patch(*DOORWAY, 0 * SHUT)
        assert result_of(again).error_code == 0


def test_a_change_during_a_pause_is_seen(server, manager, navigator):
    costmap = Costmap(server, DIVIDED)
    manager.start_up()
    assert result_of(navigator).error_code == 0
    assert manager.change("deactivate")
    costmap.patch(*DOORWAY, SHUT)
    assert manager.change("activate")
    assert result_of(navigator).error_code == NO_VALID_PATH


def test_patches_are_followed_without_fetching_again(server, manager, navigator):
    costmap = Costmap(server, DIVIDED)
    manager.start_up()
    assert result_of(navigator).error_code == 0
    server.repeat(lambda: costmap.patch(0, 0, 0 * SHUT), lambda: costmap.fetches > 1)
    assert result_of(navigator).error_code == 0
    fetches = costmap.fetches
    costmap.patch(95, 5, np.full((30, 10), 100, np.int8))
    server.wait(lambda: result_of(navigator).error_code == 206)
    assert costmap.fetches == fetches


def test_the_retry_after_a_clearing_sees_the_cleared_costmap(server, manager, navigator):
    costmap = Costmap(server, room(6, 4, (3, 0, 3.2, 4)))
    manager.start_up()
    assert result_of(navigator).error_code == NO_VALID_PATH
    costmap.cells[:] = 0  # its patch is not due yet
    assert result_of(navigator).error_code == 0


def test_a_costmap_that_is_fetched_just_as_it_is_cleared_is_not_believed(
    server, manager, navigator
):
    Costmap(server, room(6, 4, (3, 0, 3.2, 4))).is_cleared = True
    manager.start_up()
    assert result_of(navigator).error_code == NO_VALID_PATH


def test_a_costmap_that_has_gone_is_not_planned_on_but_its_successor_is(server, manager, navigator):
    costmap = Costmap(server, DIVIDED)
    manager.start_up()
    assert result_of(navigator).error_code == 0
    costmap.vanish()
    server.wait(lambda: "has gone" in server.log())
    refusal = result_of(navigator)
    assert refusal.error_code == UNKNOWN
    assert "no current costmap" in refusal.error_msg
    Costmap(server, DIVIDED)
    server.wait(lambda: result_of(navigator).error_code == 0)


@pytest.mark.parametrize("goal", [FLICKER_GOAL, [FLICKER_GOAL, (7.0, 3.0)]], ids=["to", "through"])
def test_a_flickering_row_does_not_swap_the_side(server, manager, navigator, goal):
    costmap = Costmap(server, flickering(0))
    seen = server.client.listen(OccupancyGrid, "planner_server/costmap")
    manager.start_up()

    def show(cells):
        def has_arrived():
            return seen and np.array_equal(np.equal(seen[-1].data, 100), cells.ravel() == 100)

        server.repeat(lambda: costmap.patch(0, 0, cells), has_arrived)

    sides = set()
    for turn in range(6):
        show(flickering(turn).occupancy)
        poses = poses_from(result_of(navigator, goal, start=FLICKER_START).path)
        sides.add(poses[abs(poses[:, 0] - 4).argmin(), 1] > 2)
    assert len(sides) == 1


@pytest.mark.parametrize("files", [[nav2_file({"footprint": CART})]], ids=["cart"])
def test_is_path_valid_checks_the_whole_sweep(server, manager):
    service = server.node.create_client(IsPathValid, "is_path_valid")

    def ask(*poses, **fields):
        path = Path(header=stamped((0, 0)).header, poses=[stamped(pose) for pose in poses])
        reply = server.client.call(service, IsPathValid.Request(path=path, **fields))
        return reply.is_valid, list(reply.invalid_pose_indices)

    along_the_wall = (2.65, 1, math.pi / 2), (2.65, 2, math.pi / 2)
    assert ask(*along_the_wall) == (False, [])  # it is not active yet
    Costmap(server, DIVIDED)
    manager.start_up()
    server.wait(lambda: ask(*along_the_wall) == (True, []))
    # Each of these poses is clear, but the way between them is not.
    assert ask((1, 1, 0), (2, 1, 0), (4, 1, 0)) == (False, [2])
    assert ask((2.65, 1, math.pi / 2), (2.65, 1, 0.01 - math.pi / 2)) == (False, [1])
    assert ask((1, 1, 0), (-50, 1, 0)) == (False, [1])
    assert ask() == (False, [])


@pytest.mark.parametrize("name", PLANNERS)
def test_it_takes_its_settings_from_nav2s_file(tmp_path, name):
    section, expected = PLANNERS[name]
    robot = {"footprint": CART, "footprint_padding": 0.04, "robot_base_frame": "chassis"}
    expected = {**expected, **robot, "map_type": "costmap", "planner_plugins": ["GridBased"]}
    with running_server(tmp_path, nav2_file(robot, section, costmap_update_timeout=1.0)) as server:
        assert values_of(server, expected) == expected
        assert server.log().count("Taken from Nav2's parameters") == 1
        assert "costmap_update_timeout" in server.log()


def test_our_file_overrides_nav2s(tmp_path):
    ours = "/**/astar_planner: {ros__parameters: {robot_radius: 0.4, cost_weight: 5.0}}"
    expected = {"robot_radius": 0.4, "footprint": "", "cost_weight": 5.0, "path_spacing": 0.1}
    theirs = nav2_file({"footprint": CART}, cost_weight=3.0, path_spacing=0.1)
    with running_server(tmp_path, ours, theirs) as server:
        assert values_of(server, expected) == expected


@pytest.mark.parametrize("files", [[]], ids=[""])
def test_without_nav2s_file_it_plans_on_map(server, manager, navigator):
    manager.start_up()
    server.client.publish_map(DIVIDED)
    server.wait(lambda: result_of(navigator).error_code == 0)


def test_a_robot_that_grows_under_nav2_is_planned_at_its_new_size(server, manager, navigator):
    Costmap(server, DIVIDED)
    manager.start_up()
    server.wait(lambda: result_of(navigator).path.poses)
    corners = [Point32(x=x, y=y) for x, y in ((0.8, 0.8), (-0.8, 0.8), (-0.8, -0.8), (0.8, -0.8))]
    shapes = server.publisher(Polygon, "global_costmap/footprint")
    server.repeat(lambda: shapes.publish(Polygon(points=corners)), lambda: "Follow" in server.log())
    assert "footprint is not clear" in result_of(navigator).error_msg
    namespace = f"{server.node.get_namespace()}/global_costmap"
    costmap = rclpy.create_node("global_costmap", namespace=namespace, context=server.node.context)
    costmap.declare_parameter("footprint", "")
    round_again = [Parameter("footprint", value="[]")]
    server.repeat(
        lambda: costmap.set_parameters(round_again) and None, lambda: "'[]'" in server.log()
    )
    costmap.destroy_node()
    assert result_of(navigator).path.poses
