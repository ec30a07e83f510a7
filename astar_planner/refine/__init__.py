"""From a searched route to a path that a robot can follow."""
