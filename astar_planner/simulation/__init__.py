"""The simulator's robot and world, which need no ROS."""
