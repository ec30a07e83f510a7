"""Start the planner, the simulator and RViz. Click a goal, and the robot drives there."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Describe the arguments and the nodes."""
    share = Path(get_package_share_directory("astar_planner"))
    world = {
        "map": ("", str, "A map file, if not the built-in office"),
        "x": ("1.2", float, "Where the robot starts, in metres; it must be on free floor"),
        "y": ("1.2", float, "Likewise"),
        "yaw": ("0.0", float, "Likewise, in radians"),
        "errors": ("true", bool, "Whether the robot has inertia and a drifting pose error"),
        "seed": ("0", int, "Draws the drift"),
    }
    values = {
        name: ParameterValue(LaunchConfiguration(name), value_type=kind)
        for name, (_, kind, _) in world.items()
    }
    planner = IncludeLaunchDescription(
        PythonLaunchDescriptionSource(str(share / "launch" / "planner.launch.py")),
        launch_arguments={"use_sim_time": "true"}.items(),
    )
    # The planner's file declares the namespace, which the simulator shares.
    simulator = Node(
        package="astar_planner",
        executable="simulator_node",
        namespace=LaunchConfiguration("namespace"),
        ros_arguments=["--params-file", LaunchConfiguration("params_file")],
        parameters=[values],
        remappings=[("/tf", "tf")],
        output="screen",
    )
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "rviz", default_value="true", description="Whether to start RViz"
            ),
            DeclareLaunchArgument(
                "params_file",
                default_value=str(share / "config" / "demo.yaml"),
                description="ROS parameter file",
            ),
            *(
                DeclareLaunchArgument(name, default_value=value, description=text)
                for name, (value, _, text) in world.items()
            ),
            planner,
            simulator,
        ]
    )
