# A 0.6 x 0.3 m car. What is not set here is as in planner.yaml.
/**:  # the planner and the simulator alike, in any namespace
  ros__parameters:
    # The origin is the middle of the rear axle.
    footprint: "[[0.5, 0.15], [-0.1, 0.15], [-0.1, -0.15], [0.5, -0.15]]"
    motion_model: ackermann
    minimum_turning_radius: 0.7  # a little over the true limit leaves the controller some steering
    allow_reverse: true
    footprint_padding: 0.03  # for errors of localisation and control
