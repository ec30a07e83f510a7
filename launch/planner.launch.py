"""Start the planner, and RViz if asked."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription

# As in Nav2, a robot in a namespace has its own TF.
TF_IN_NAMESPACE = [("/tf", "tf"), ("/tf_static", "tf_static")]


def generate_launch_description() -> LaunchDescription:
    """Describe the arguments and the nodes."""
    config = Path(get_package_share_directory("astar_planner")) / "config"
    namespace = LaunchConfiguration("namespace")
    clock = {"use_sim_time": LaunchConfiguration("use_sim_time")}
    arguments = [
        ("namespace", "", "Namespace of the node and its topics"),
        ("params_file", str(config / "planner.yaml"), "ROS parameter file"),
        ("use_sim_time", "false", "Whether to follow a simulator's /clock"),
        ("rviz", "false", "Whether to start RViz too"),
    ]
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value=default, description=description)
                for name, default, description in arguments
            ),
            # It comes first: if it is not installed, launch stops and would orphan the planner.
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=namespace,
                arguments=["-d", str(config / "planner.rviz")],
                parameters=[clock],
                remappings=TF_IN_NAMESPACE,
                condition=IfCondition(LaunchConfiguration("rviz")),
            ),
            Node(
                package="astar_planner",
                executable="planner_node",
                namespace=namespace,
                # Among `parameters`, a missing file would be skipped, leaving the default robot.
                ros_arguments=["--params-file", LaunchConfiguration("params_file")],
                parameters=[clock],
                remappings=TF_IN_NAMESPACE,
                output="screen",
            ),
        ]
    )
