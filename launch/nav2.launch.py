"""Start Nav2's navigation with astar_planner as its planner_server."""

import os
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    OpaqueFunction,
    SetLaunchConfiguration,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace, SetParameter
from launch_ros.descriptions import ParameterFile
from nav2_common.launch import ReplaceString, RewrittenYaml

from astar_planner.service.parameter_files import read_sections
from launch import Action, LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("astar_planner")) / "config"
ARGUMENTS = [
    ("nav2_params_file", "", "Nav2's parameter file, if not nav2_bringup's own"),
    ("params_file", str(CONFIG / "nav2.yaml"), "The planner's file, which overrides Nav2's"),
    ("namespace", "", "Namespace of all the nodes and their topics"),
    ("use_sim_time", "false", "Whether to follow a simulator's /clock"),
    ("start_nav2", "true", "False to start only the planner and the global costmap"),
]
# In milliseconds. With Nav2's own 20 and 1000, a busy computer starts recoveries or fails to start.
LEAST_TIMEOUTS = {
    "default_server_timeout": 1000,
    "default_cancel_timeout": 1000,
    "wait_for_service_timeout": 10_000,
}
# The standalone costmap ends these in "costmap", where Nav2's trees expect "global_costmap".
COSTMAP_SERVICES = "clear_entirely", "clear_except", "clear_around", "clear_around_pose", "get_cost"
A_YEAR_IN_SECONDS = 3.2e7


def generate_launch_description() -> LaunchDescription:
    """Describe the arguments and the nodes."""
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in ARGUMENTS
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start)])


def start(context: LaunchContext) -> list[Action]:
    """Return all that is to run."""
    if os.environ.get("ROS_DISTRO") == "humble":
        raise RuntimeError("this needs Nav2 Jazzy or later. For Humble, see docs/nav2.md")
    bringup = Path(get_package_share_directory("nav2_bringup"))
    given_file = LaunchConfiguration("nav2_params_file").perform(context)
    name = LaunchConfiguration("namespace").perform(context).strip("/")
    prefix = f"/{name}" if name else ""
    source = Path(given_file or bringup / "params" / "nav2_params.yaml")
    timeouts = raised_timeouts(source)
    named_file = ReplaceString(source_file=str(source), replacements={"<robot_namespace>": prefix})
    nav2_file = RewrittenYaml(named_file, timeouts, convert_types=True).perform(context)
    in_namespace = ParameterFile(RewrittenYaml(nav2_file, {}, root_key=name), allow_substs=True)
    navigation = PythonLaunchDescriptionSource(str(bringup / "launch" / "navigation_launch.py"))
    rest_of_nav2 = GroupAction(
        [
            SetLaunchConfiguration("params_file", nav2_file),
            SetLaunchConfiguration("namespace", name),
            SetLaunchConfiguration("use_composition", "False"),
            # These count where the file leaves the timeouts out.
            *(SetParameter(key, int(value)) for key, value in timeouts.items()),
            *without_planner(navigation.get_launch_description(context).entities),
        ],
        condition=IfCondition(LaunchConfiguration("start_nav2")),
    )
    respawn = LaunchConfiguration("use_respawn", default="false").perform(context).lower() == "true"
    nodes = planner_and_costmap(in_namespace, prefix, respawn=respawn)
    return [GroupAction([PushRosNamespace(prefix or "/"), *nodes, rest_of_nav2])]


def raised_timeouts(nav2_file: Path) -> dict[str, str]:
    """Return the navigator's timeouts: the file's own, where those are long enough."""
    timeouts = dict(LEAST_TIMEOUTS)
    for section in read_sections(nav2_file).sections:
        for key in timeouts:
            if isinstance(theirs := section.values.get(key), int):
                timeouts[key] = max(timeouts[key], theirs)
    return {key: str(value) for key, value in timeouts.items()}


def without_planner(actions: list[Action]) -> list[Action]:
    """Return the actions of Nav2's launch file, which has no switch for its planner_server."""
    kept = []
    for action in actions:
        if isinstance(action, GroupAction):
            members = without_planner(action.get_sub_entities())
            kept.append(GroupAction(members, scoped=False, condition=action.condition))
        elif not (isinstance(action, Node) and action.node_package == "nav2_planner"):
            kept.append(action)
    return kept


def planner_and_costmap(nav2_file: ParameterFile, prefix: str, *, respawn: bool) -> list[Node]:
    """Return the two nodes that do the work of Nav2's planner_server, in the namespace `prefix`."""
    clock = {"use_sim_time": LaunchConfiguration("use_sim_time")}
    tf = [(f"/{topic}", f"{prefix}/{topic}") for topic in ("tf", "tf_static")]
    shown_in_rviz = "costmap", "explored", "markers", "preview", "zones"
    planner = Node(
        package="astar_planner",
        executable="planner_server",
        # Among `parameters`, a missing file would be skipped.
        ros_arguments=["--params-file", LaunchConfiguration("params_file")],
        parameters=[nav2_file, clock],
        remappings=[*tf, *((f"~/{topic}", f"astar_planner/{topic}") for topic in shown_in_rviz)],
        respawn=respawn,
        output="screen",
    )
    # It has no bond, so Nav2's manager cannot start it. It waits until the robot is localised.
    on_its_own = {
        "autostart_node": True,
        "initial_transform_timeout": A_YEAR_IN_SECONDS,
        "map_topic": f"{prefix}/map",
    }
    costmap = Node(
        package="nav2_costmap_2d",
        executable="nav2_costmap_2d",
        name="global_costmap",
        namespace="global_costmap",
        parameters=[on_its_own, nav2_file, clock],
        remappings=[*tf, *((f"{s}_costmap", f"{s}_global_costmap") for s in COSTMAP_SERVICES)],
        respawn=respawn,
        output="screen",
    )
    return [planner, costmap]
