# A 1.8 x 0.9 m forklift. What is not set here is as in planner.yaml.
/**:  # the planner and the simulator alike, in any namespace
  ros__parameters:
    # The origin is the middle of the axle that does not steer.
    footprint: "[[1.5, 0.45], [-0.3, 0.45], [-0.3, -0.45], [1.5, -0.45]]"
    motion_model: ackermann
    minimum_turning_radius: 1.2  # a little over the true limit leaves the controller some steering
    allow_reverse: true
    footprint_padding: 0.03  # for errors of localisation and control
