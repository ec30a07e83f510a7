# A round robot that is still making its map. What is not set here is as in planner.yaml.
/**:  # the planner and the simulator alike, in any namespace
  ros__parameters:
    robot_radius: 0.22
    allow_unknown: true  # cross unmapped space, but prefer known floor
    tolerance: 0.5  # a goal in unmapped space may turn out to be in a wall
    footprint_padding: 0.03  # for errors of localisation and control
