"""Commands and pictures."""
