# The planner under Nav2's navigator. What is not set here is as in planner.yaml.
/**/astar_planner:
  ros__parameters:
    serve_actions: true
    map_type: costmap  # Nav2 has inflated it, and added what the sensors see
    robot_radius: 0.22  # or footprint; the same as the global costmap's
    allow_unknown: true  # as Nav2's own planners do
    tolerance: 0.25
