"""What every layer shares: units, the grid, geometry, deadlines and compiling."""
