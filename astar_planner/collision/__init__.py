"""What counts as an obstacle, and whether and where a robot touches one."""
