# A TurtleBot3 Burger. What is not set here is as in planner.yaml.
/**:  # the planner and the simulator alike, in any namespace
  ros__parameters:
    robot_radius: 0.105
    inflation_radius: 0.4  # a small robot need not keep as far from walls
    footprint_padding: 0.03  # for errors of localisation and control
