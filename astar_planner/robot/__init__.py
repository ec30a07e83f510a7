"""What the robot is and how it moves."""
