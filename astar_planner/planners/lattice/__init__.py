"""The planner for a robot whose heading matters: a polygon or a car."""
