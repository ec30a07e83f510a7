"""The map as it is now, and what each of its cells costs a robot."""
