# Every parameter at its default. They can also be changed while the node runs.
/**/astar_planner:  # in any namespace
  ros__parameters:
    # The robot, in metres: a circle or, if given, a polygon such as "[[0.3, 0.2], [-0.3, 0.2], ...]".
    robot_radius: 0.22
    footprint: ""
    # A safety margin around it.
    footprint_padding: 0.0
    # differential turns on the spot, omni also slides, and ackermann steers like a car.
    motion_model: differential
    minimum_turning_radius: 0.4
    allow_reverse: false

    # Travel costs 1 on open floor. Within inflation_radius (metres) of an obstacle it costs more,
    # up to 1 + cost_weight where the robot touches. A cost_weight of 0 gives the shortest path.
    inflation_radius: 0.7
    cost_weight: 2.0

    # occupancy for a SLAM or saved map; costmap for one that Nav2 has already inflated.
    map_type: occupancy
    # Occupancy from here up is an obstacle. So are unknown cells, unless allowed.
    occupied_threshold: 65
    allow_unknown: false

    # A GeoJSON file of keepouts, costly areas and one-way aisles.
    zones: ""
    # Lead a robot that is inside a keepout out by the shortest way, rather than refuse.
    keepout_escape: false

    # 8 allows diagonal steps; 4 keeps the path along the map's axes.
    connectivity: 8
    # 0 is Dijkstra, and up to 1 is optimal. A weight w above 1 costs at most w times the optimum.
    heuristic_weight: 1.0
    # Seconds before a request ends in TIMEOUT.
    max_planning_time: 2.0

    # Metres that a blocked or cut-off goal may move, to the nearest reachable point.
    tolerance: 0.0
    # Radians by which a car's last yaw may differ, where that spares it a loop or a reversal.
    yaw_tolerance: 0.0
    # Shorten the route and round its turns, then place poses at most this many metres apart.
    smooth: true
    path_spacing: 0.05

    # A folder in which to save each refusal, for `astar_planner replay`.
    record_refusals: ""

    # The robot's frame in TF, and the seconds after which its pose is too old to start from.
    robot_base_frame: base_link
    transform_tolerance: 0.5
    # Serve Nav2's two planning actions. Unlike the rest, this is read only at start-up.
    serve_actions: false
