"""Planning for robots whose heading matters: polygons and cars."""
