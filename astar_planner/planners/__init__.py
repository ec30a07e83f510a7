"""From a request to a plan: the scene, and a planner for each kind of robot."""
