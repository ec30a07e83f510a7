"""Nodes that must not start, and parameter files that are fine."""

import subprocess
import sys

import pytest
from nav2_files import nav2_file
from node_session import CONFIG
from rcl_interfaces.srv import GetParameters

from astar_planner.simulation.sandbox import (
    NODE_COMMAND,
    SIMULATOR_COMMAND,
    planner_sandbox,
    stay_on_loopback,
)

OTHERS = """
amcl: {ros__parameters: {alpha1: 0.2}}
local_costmap: {local_costmap: {ros__parameters: {robot_radius: 0.6}}}
"""
both_nodes = pytest.mark.parametrize(
    "command", [NODE_COMMAND, SIMULATOR_COMMAND], ids=["planner", "simulator"]
)


def refusal_of(command, *arguments):
    """Return the one line with which a node exits."""
    stay_on_loopback()
    result = subprocess.run(
        [*command, "--ros-args", *map(str, arguments)], capture_output=True, text=True, timeout=120
    )
    assert result.returncode == 1
    (line,) = (line for line in result.stderr.splitlines() if not line.startswith("Compiling"))
    return line


def file_of(tmp_path, text):
    (tmp_path / "robot.yaml").write_text(text)
    return "--params-file", str(tmp_path / "robot.yaml")


def radius_of(client, node):
    service = client.node.create_client(GetParameters, f"{node}/get_parameters")
    reply = client.call(service, GetParameters.Request(names=["robot_radius"]))
    return reply.values[0].double_value


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["-p", "robot_radius:=-1"], "astar_planner: robot_radius must"),
        (["--params-file", "absent.yaml"], "absent.yaml"),
        (["--", "-p", "robot_radius:=0.3", "--ros-args"], "usage: "),
    ],
)
def test_a_bad_argument_is_one_line(arguments, named):
    assert named in refusal_of(NODE_COMMAND, *arguments)


@both_nodes
@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("/**: {ros__parameters: {robot_raduis: 0.6}}", "the nearest is robot_radius"),
        (OTHERS, "/amcl, /local_costmap/local_costmap"),
        (OTHERS + "/**: {ros__parameters: {use_sim_time: true}}", "/local_costmap"),
        ("/astar_planner: {ros__parameters: {robot_radius: 0.6}}", "are: /astar_planner"),
    ],
    ids=["misspelt", "other nodes'", "with a shared section", "another namespace"],
)
def test_a_file_that_leaves_the_robots_size_in_doubt_stops_a_node(tmp_path, command, text, named):
    assert named in refusal_of(command, "-r", "__ns:=/one", *file_of(tmp_path, text))


def test_the_file_that_launch_writes_for_a_named_node_does_not_hide_a_wrong_one(tmp_path):
    (tmp_path / "launch.yaml").write_text(
        "/astar_planner: {ros__parameters: {use_sim_time: true}}\n"
        "/**: {ros__parameters: {topics: !!python/tuple [a, b]}}"
    )
    arguments = *file_of(tmp_path, OTHERS), "--params-file", tmp_path / "launch.yaml"
    assert "robot.yaml does not describe the robot" in refusal_of(NODE_COMMAND, *arguments)


def test_an_unknown_name_that_is_meant_for_the_node_stops_it(tmp_path):
    text = "/**/astar_planner: {ros__parameters: {radius: 0.6}}"
    assert "nearest is robot_radius" in refusal_of(NODE_COMMAND, *file_of(tmp_path, text))
    assert "nearest is robot_radius" in refusal_of(NODE_COMMAND, "-p", "radius:=0.6")


def test_other_nodes_names_and_files_do_not_stop_the_node(tmp_path):
    shared = file_of(tmp_path, "/**: {ros__parameters: {robot_radius: 0.6, map_topic: a}}" + OTHERS)
    (tmp_path / "amcl.yaml").write_text("amcl: {ros__parameters: {alpha1: 0.2}}")
    arguments = [*shared, "--params-file", str(tmp_path / "amcl.yaml")]
    with (tmp_path / "log").open("wb") as log, planner_sandbox(arguments, log=log) as client:
        assert radius_of(client, "astar_planner") == 0.6
    assert "Ignoring unknown parameters: map_topic" in (tmp_path / "log").read_text()


def test_the_plain_node_takes_the_robot_from_nav2s_file_too(tmp_path):
    with planner_sandbox(file_of(tmp_path, nav2_file({"robot_radius": 0.6}))) as client:
        assert radius_of(client, "astar_planner") == 0.6


def test_the_simulator_is_the_robot_of_the_planners_section(bare, tmp_path):
    text = (CONFIG / "planner.yaml").read_text().replace("radius: 0.22", "radius: 0.6")
    namespace = f"__ns:={bare.node.get_namespace()}"
    arguments = "--ros-args", "-r", namespace, "-r", "/clock:=clock", *file_of(tmp_path, text)
    with subprocess.Popen([*SIMULATOR_COMMAND, *arguments]) as simulator:
        try:
            assert radius_of(bare.client, "simulator") == 0.6
        finally:
            simulator.terminate()


@both_nodes
def test_an_unquoted_footprint_is_one_line_with_the_remedy(tmp_path, command):
    corners = "[[0.5, 0.2], [-0.5, 0.2], [0.0, -0.3]]"
    in_a_file = file_of(tmp_path, f"/**:\n  ros__parameters:\n    footprint: {corners}\n")
    for arguments in (in_a_file, ("-p", f"footprint:={corners}")):
        line = refusal_of(command, *arguments)
        assert "footprint is a list of lists" in line
        assert "Put it in quotes" in line


@both_nodes
def test_a_number_for_use_sim_time_is_one_line_with_the_remedy(command):
    line = refusal_of(command, "-p", "use_sim_time:=3")
    assert line == "astar_planner: use_sim_time must be true or false, not 3"


def test_a_missing_map_file_is_one_line():
    assert "absent.yaml" in refusal_of(SIMULATOR_COMMAND, "-p", "map:=absent.yaml")


@both_nodes
def test_a_planner_that_cannot_be_imported_is_one_line(command):
    code = f"import sys; sys.modules['numba'] = None; {command[-1]}"
    assert "numba" in refusal_of([sys.executable, "-c", code])
