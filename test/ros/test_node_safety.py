"""The node with input that is in doubt, callers that get in the way, and faults of its own."""

import array
import subprocess
import sys

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid, Path
from node_session import DIVIDED, GOAL, START, PatchPublisher, Robot, Session, message_of
from rcl_interfaces.srv import ListParameters
from rosgraph_msgs.msg import Clock
from scenes import room

from astar_planner import GridMap
from astar_planner.ros.messages import poses_from
from astar_planner.ros.topics import LATCHED
from astar_planner.simulation.sandbox import NODE_COMMAND, planner_sandbox

DOOR = 60, 50, np.full((30, 4), 100)
"""A patch that closes the only way through `DIVIDED`."""
ZONE = GridMap([[100]], 0.5, (0.2, 3.2, 0))


def planting(code):
    prelude = "import sys, time\nfrom astar_planner.planner import Planner\n"
    return pytest.mark.parametrize("sabotage", [prelude + code], ids=[""])


def truncated(message):
    message.data = array.array("b", [100] * 7)
    return message


@pytest.mark.parametrize(
    ("bad", "reason"),
    [(truncated(message_of(ZONE)), "7 values"), (message_of(ZONE, "elsewhere"), "'elsewhere'")],
    ids=["malformed", "in another frame"],
)
def test_a_bad_keepout_mask_stops_the_robot_until_a_good_one_comes(ros, bad, reason):
    robot = Robot(ros)
    robot.path(len)
    masks = ros.publisher(OccupancyGrid, "keepout", LATCHED, 3)
    masks.publish(bad)
    robot.path(lambda poses: not len(poses))
    assert reason in ros.answers_with("KEEPOUT_IN_DOUBT")["message"]
    masks.publish(message_of(ZONE))
    assert robot.path(len)[-1] == pytest.approx(GOAL)


def test_a_malformed_map_with_obstacles_is_refused_with_all_requests_until_a_good_one(ros):
    maps = ros.publisher(OccupancyGrid, "map", LATCHED, 3)
    wild = message_of(DIVIDED)
    wild.data[5] = 127
    maps.publish(wild)
    assert "not 127" in ros.answers_with("MAP_IN_DOUBT")["message"]
    maps.publish(message_of(DIVIDED))
    ros.answers_with("OK")


def test_an_obstacle_in_a_patch_that_cannot_be_applied_is_not_ignored(ros, send_patch):
    send_patch.connect()
    send_patch(*DOOR, frame="odom")
    assert "'odom'" in ros.answers_with("MAP_IN_DOUBT")["message"]
    ros.client.publish_map(room(6, 4))
    ros.answers_with("OK")


@pytest.mark.parametrize("parameters", [{"use_sim_time": True}], ids=[""])
def test_a_patch_applies_after_the_clock_has_gone_back(bare, send_patch):
    clock = bare.publisher(Clock, "clock")

    def set_clock(second):
        message = Clock()
        message.clock.sec = second
        bare.repeat(
            lambda: clock.publish(message),
            lambda: bare.client.plan(START, GOAL).header.stamp.sec == second,
        )

    set_clock(1000)
    whole = message_of(DIVIDED)
    whole.header.stamp.sec = 1000
    bare.publisher(OccupancyGrid, "map", LATCHED, 3).publish(whole)
    send_patch.connect()
    set_clock(5)
    send_patch(*DOOR, second=5)
    bare.wait(lambda: not bare.client.plan(START, GOAL).poses)
    bare.wait(lambda: "NO_VALID_PATH" in bare.log())


def test_get_plan_leaves_the_path_of_an_active_goal_alone(ros):
    robot = Robot(ros)
    robot.path(len)
    previews = []
    ros.node.create_subscription(Path, "astar_planner/preview", previews.append, 10)
    ros.wait(lambda: len(ros.ask((1, 3), (2, 3))[0]) and previews)
    assert poses_from(previews[-1])[-1, :2] == pytest.approx((2, 3))
    assert ros.ask(goal=(3.1, 1))[1]["code"] == "GOAL_OCCUPIED"
    ros.wait(lambda: not previews[-1].poses)
    latched = ros.client.listen(Path, "plan")
    ros.wait(lambda: latched)
    assert poses_from(latched[0])[-1] == pytest.approx(GOAL)


@planting("""
plan = Planner.plan
def faulty(self, start, goal, **options):
    if goal[0] in (2, 4):
        raise (ValueError if goal[0] == 2 else KeyError)("planted")
    return plan(self, start, goal, **options)
Planner.plan = faulty
""")
@pytest.mark.parametrize("x", [2, 4], ids=["ValueError", "KeyError"])
def test_an_exception_in_a_request_is_our_fault_and_the_node_stays_up(ros, x):
    report = ros.ask(goal=(x, 3))[1]
    assert report["code"] == "INTERNAL_ERROR"
    assert "our fault" in report["message"]
    assert "in faulty" in ros.log()
    assert ros.ask()[1]["code"] == "OK"


@planting("Planner.is_blocked = lambda *_: {}['planted']")
def test_a_path_that_cannot_be_checked_is_withdrawn(ros):
    plans = ros.client.listen(Path, "plan")
    ros.ask()
    ros.client.publish_map(room(6, 4))
    ros.wait(lambda: plans and not plans[-1].poses)
    assert "KeyError: 'planted'" in ros.log()
    assert ros.ask()[1]["code"] == "OK"


@planting("""
from astar_planner.ros import serialised
lay_out = serialised.path_bytes
serialised.path_bytes = lambda header, poses: 1 / 0 if len(poses) > 100 else lay_out(header, poses)
""")
def test_a_failure_in_making_the_reply_is_an_empty_plan(ros):
    assert not ros.client.plan(START, GOAL).poses
    ros.wait(lambda: "INTERNAL_ERROR" in ros.log())
    assert ros.client.plan(START, (2, 1)).poses


@planting("""
from geometry_msgs.msg import PoseStamped
make = PoseStamped.__init__
def fail_once(*_, **__):
    PoseStamped.__init__ = make
    raise MemoryError("planted")
PoseStamped.__init__ = fail_once
""")
def test_a_message_that_rclpy_fails_to_take_leaves_its_topic_working(ros):
    assert Robot(ros).path(len)[-1] == pytest.approx(GOAL)
    assert "Traceback" in ros.log()


DEPARTING_CALLER = """
import sys, rclpy
from nav_msgs.srv import GetPlan
from rclpy.qos import QoSProfile
rclpy.init()
node = rclpy.create_node("departing", namespace=sys.argv[1])
caller = node.create_client(GetPlan, "get_plan", qos_profile=QoSProfile(depth=200))
caller.wait_for_service()
request = GetPlan.Request()
reply = None
while reply is None:  # until the node has discovered this caller
    future = caller.call_async(request)
    rclpy.spin_until_future_complete(node, future, timeout_sec=5)
    reply = future.result()
request.start.header.frame_id = request.goal.header.frame_id = "map"
for _ in range(100):
    caller.call_async(request)
node.destroy_node()
rclpy.shutdown()
"""


@planting("""
from rclpy.service import Service
plan, send = Planner.plan, Service.send_response
def slow_at_first(self, *ends, **options):
    Planner.plan = plan
    time.sleep(2)  # until the caller has gone
    return plan(self, *ends, **options)
def counted(*arguments):
    print("sending", file=sys.stderr, flush=True)
    send(*arguments)
Planner.plan, Service.send_response = slow_at_first, counted
""")
def test_the_next_caller_does_not_wait_for_replies_to_one_that_has_gone(ros):
    command = [sys.executable, "-c", DEPARTING_CALLER, ros.node.get_namespace()]
    subprocess.run(command, check=True, timeout=120)
    assert ros.client.plan(START, GOAL).poses
    assert ros.log().count("sending") < 20  # DDS waits 0.1 s in each for the absent caller


@planting("""
set_keepout = Planner.set_keepout
def slow(self, mask):
    print("masking", file=sys.stderr, flush=True)
    time.sleep(0.2)
    set_keepout(self, mask)
Planner.set_keepout = slow
""")
def test_of_a_burst_of_masks_only_the_newest_counts(ros):
    masks = ros.publisher(OccupancyGrid, "keepout", LATCHED, 3)
    for step in range(149):
        masks.publish(message_of(GridMap([[100]], 0.1, (step / 100, 3.8, 0))))
        ros.set("smooth", True)  # a round trip, so that DDS does not merge the masks
    masks.publish(message_of(GridMap([[100]], 1.0, (4.5, 0.5, 0))))
    ros.client.wait(lambda: not ros.client.plan(START, GOAL).poses)
    assert ros.log().count("masking") < 50


@planting("""
import rclpy.node
def stall_once(self, *_, **__):
    rclpy.node.Node.list_parameters = listing
    print("stalling", file=sys.stderr, flush=True)
    time.sleep(2)
    return listing(self, *_, **__)
listing, rclpy.node.Node.list_parameters = rclpy.node.Node.list_parameters, stall_once
""")
@pytest.mark.parametrize(
    ("depth", "code"),
    [(10_000, "NO_VALID_PATH"), (1, "NO_VALID_PATH MAP_IN_DOUBT")],
    ids=["deep", "shallow"],
)
def test_patches_that_come_while_the_node_is_stalled_are_not_lost_in_silence(
    ros, send_patch, depth, code
):
    send_patch = PatchPublisher(ros, send_patch.publisher.msg_type, depth)
    send_patch.connect()
    lister = ros.node.create_client(ListParameters, "astar_planner/list_parameters")
    ros.wait(lister.service_is_ready)
    lister.call_async(ListParameters.Request())
    ros.wait(lambda: "stalling" in ros.log())
    send_patch(*DOOR)
    for _ in range(8000):
        send_patch(0, 0, np.zeros((1, 1), int))
    ros.wait(lambda: ros.ask()[1]["code"] in code.split())


def test_patches_from_before_the_node_started_are_no_loss():
    update = pytest.importorskip("map_msgs.msg").OccupancyGridUpdate
    with planner_sandbox() as client:
        send_patch = PatchPublisher(Session(client, str), update, depth=1)
        client.publish_first_map(DIVIDED)
        client.node.create_timer(0.01, lambda: send_patch(0, 0, np.zeros((1, 1), int)))
        client.process.terminate()
        client.process.wait()
        namespace = f"__ns:={client.node.get_namespace()}"
        with subprocess.Popen([*NODE_COMMAND, "--ros-args", "-r", namespace]) as client.process:
            try:
                client.wait(lambda: client.plan(START, GOAL).poses, 60)
                client.wait(lambda: send_patch(*DOOR) or not client.plan(START, GOAL).poses, 30)
                clear = np.zeros((30, 4), int)
                client.wait(lambda: send_patch(60, 50, clear) or client.plan(START, GOAL).poses, 30)
                assert client.plan(START, GOAL).poses
            finally:
                client.process.terminate()
