"""Start Nav2's navigation with its navigator asking astar_planner for paths."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.conditions import IfCondition
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, SetParameter

from launch import LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("astar_planner")) / "config"
REMAPPINGS = [
    ("map", "global_costmap/costmap"),
    ("map_updates", "global_costmap/costmap_updates"),
    # Nav2's navigator takes RViz's goals, and its planner_server keeps the plain action names.
    ("goal_pose", "astar_planner/goal_pose"),
    *(
        (f"{action}/_action/{part}", f"astar_planner/{action}/_action/{part}")
        for action in ("compute_path_to_pose", "compute_path_through_poses")
        for part in ("send_goal", "cancel_goal", "get_result", "feedback", "status")
    ),
]


def start_nav2(context: LaunchContext) -> list[GroupAction]:
    """Include Nav2's own launch file, with our behaviour trees as the navigator's defaults."""
    bringup = Path(get_package_share_directory("nav2_bringup"))
    parameters = LaunchConfiguration("nav2_params_file").perform(context)
    navigation = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(bringup / "launch" / "navigation_launch.py")),
        launch_arguments={
            "params_file": parameters or str(bringup / "params" / "nav2_params.yaml"),
            "use_sim_time": LaunchConfiguration("use_sim_time"),
        }.items(),
    )
    trees = (
        SetParameter(f"default_nav_{kind}_bt_xml", str(CONFIG / f"navigate_{kind}.xml"))
        for kind in ("to_pose", "through_poses")
    )
    return [GroupAction([*trees, navigation])]


def generate_launch_description() -> LaunchDescription:
    """Describe the arguments and the nodes."""
    arguments = [
        ("params_file", str(CONFIG / "nav2.yaml"), "The planner's parameter file"),
        ("nav2_params_file", "", "Nav2's parameter file, if not nav2_bringup's own"),
        ("use_sim_time", "false", "Whether to follow a simulator's /clock"),
        ("start_nav2", "true", "False if Nav2 is started some other way"),
    ]
    planner = Node(
        package="astar_planner",
        executable="planner_node",
        ros_arguments=["--params-file", LaunchConfiguration("params_file")],
        parameters=[{"use_sim_time": LaunchConfiguration("use_sim_time")}],
        remappings=REMAPPINGS,
        output="screen",
    )
    return LaunchDescription(
        [
            *(DeclareLaunchArgument(n, default_value=v, description=d) for n, v, d in arguments),
            OpaqueFunction(
                function=start_nav2, condition=IfCondition(LaunchConfiguration("start_nav2"))
            ),
            planner,
        ]
    )
