"""The configuration space: where the robot fits, and what each place costs."""
