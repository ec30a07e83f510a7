/**/astar_planner:
  ros__parameters:
    connectivity: 8
    heuristic_weight: 1.0
    robot_radius: 0.22
    footprint: ''
    footprint_padding: 0.3
    motion_model: differential
    minimum_turning_radius: 0.4
    allow_reverse: false
    inflation_radius: 0.7
    cost_weight: 2.0
    map_type: occupancy
    occupied_threshold: 65
    allow_unknown: false
    tolerance: 0.0
    yaw_tolerance: 0.0
    keepout_escape: false
    smooth: true
    path_spacing: 0.05
    max_planning_time: 2.0
