# The planner under Nav2. The robot, the tolerance and the motion model come from Nav2's own file.
# Any parameter of planner.yaml that is set here overrides those.
/**/astar_planner:
  ros__parameters:
    map_type: costmap  # Nav2's global costmap, with all that the sensors have added
