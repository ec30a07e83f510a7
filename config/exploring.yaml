# A round robot that is still making its map. What is not set here is as in planner.yaml.
/**:  # the planner and the simulator alike, in any namespace
  ros__parameters:
    robot_radius: 0.22
    allow_unknown: true  # cross unmapped space, but prefer known floor
    occupied_threshold: 51  # Cartographer's newly seen walls begin here
    tolerance: 30.0  # a goal may lie beyond the map's edge, or turn out to be in a wall
    footprint_padding: 0.03  # for errors of localisation and control
