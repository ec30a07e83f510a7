"""The planning service: all that a node decides, with no ROS in it."""
