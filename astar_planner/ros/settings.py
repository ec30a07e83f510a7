"""What each node takes beside the planner's own settings. This imports no ROS."""

from astar_planner.config import SETTINGS, Setting

PARAMETERS = {
    **SETTINGS,
    "transform_tolerance": Setting(0.5, "Greatest age of the robot's pose, in seconds"),
    "robot_base_frame": Setting("base_link", "The robot's frame in TF"),
    "serve_actions": Setting(False, "Whether to serve Nav2's planning actions", is_fixed=True),
}


SIMULATOR_PARAMETERS = {
    **SETTINGS,
    "map": Setting("", "A map file; if empty, a built-in office"),
    "x": Setting(1.2, "Where the robot starts, in metres", -1e7, 1e7),
    "y": Setting(1.2, "Likewise", -1e7, 1e7),
    "yaw": Setting(0.0, "Likewise, in radians", -7, 7),
    "hidden_obstacles": Setting("", "Centres, [[x, y], ...], of boxes that show only from nearby"),
    "fast": Setting(False, "Whether to drive as fast as the computer can, not in real time"),
}
