# The demo's round robot. What is not set here is as in planner.yaml.
/**:  # the planner and the simulator alike, in any namespace
  ros__parameters:
    footprint_padding: 0.03  # for errors of localisation and control
