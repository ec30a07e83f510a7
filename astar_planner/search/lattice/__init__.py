"""The compiled search on a heading lattice, for polygons and cars."""
