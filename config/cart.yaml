# A 1.0 x 0.5 m cart that turns about its middle. What is not set here is as in planner.yaml.
/**:  # the planner and the simulator alike, in any namespace
  ros__parameters:
    footprint: "[[0.5, 0.25], [-0.5, 0.25], [-0.5, -0.25], [0.5, -0.25]]"
    motion_model: differential
    allow_reverse: true  # it cannot turn round in a narrow aisle; false if it is blind behind
    inflation_radius: 0.9  # well past its corners, so that it prefers places where it can turn
    footprint_padding: 0.03  # for errors of localisation and control
