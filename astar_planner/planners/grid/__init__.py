"""The planner for a round robot that need not steer like a car."""
