"""Parameter files in the shape of Nav2's."""

import yaml

CART = "[[0.5, 0.25], [-0.5, 0.25], [-0.5, -0.25], [0.5, -0.25]]"
NAVFN = {"plugin": "nav2_navfn_planner::NavfnPlanner", "tolerance": 0.0, "use_astar": False}


def nav2_file(robot=None, planner=NAVFN, namespace="/**", **server):
    """Return the text of a file with a robot in its global costmap, and one planner."""
    costmap = {"plugins": ["static_layer"], **({"robot_radius": 0.22} if robot is None else robot)}
    server = {"planner_plugins": ["GridBased"], "GridBased": planner, **server}
    nodes = {
        "controller_server": {"ros__parameters": {"controller_frequency": 20.0}},
        "local_costmap": {"local_costmap": {"ros__parameters": {"robot_radius": 0.9}}},
        "global_costmap": {"global_costmap": {"ros__parameters": costmap}},
        "planner_server": {"ros__parameters": server},
    }
    return yaml.safe_dump({namespace: nodes} if namespace else nodes)


# What each planner's section holds, and the settings that follow from it.
PLANNERS = {
    "NavFn": (
        {"plugin": "nav2_navfn_planner/NavfnPlanner", "allow_unknown": False, "use_astar": True},
        {"tolerance": 0.5, "allow_unknown": False},
    ),
    "Smac 2D": (
        {"plugin": "nav2_smac_planner::SmacPlanner2D", "max_planning_time": 3},
        {"tolerance": 0.125, "allow_unknown": True, "max_planning_time": 3.0},
    ),
    "Smac Hybrid": (
        {
            "plugin": "nav2_smac_planner::SmacPlannerHybrid",
            "tolerance": 0.3,
            "minimum_turning_radius": 0.9,
            "motion_model_for_search": "REEDS_SHEPP",
        },
        {
            "tolerance": 0.3,
            "allow_unknown": True,
            "motion_model": "ackermann",
            "minimum_turning_radius": 0.9,
            "allow_reverse": True,
        },
    ),
    "Smac Lattice": (
        {"plugin": "nav2_smac_planner::SmacPlannerLattice", "allow_reverse_expansion": True},
        {
            "tolerance": 0.25,
            "allow_unknown": True,
            "motion_model": "ackermann",
            "minimum_turning_radius": 0.5,
            "allow_reverse": True,
        },
    ),
}
