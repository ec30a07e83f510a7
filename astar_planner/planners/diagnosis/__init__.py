"""Refusals that say why. Points come in as cell coordinates; what goes out is in metres."""

from astar_planner.planners.diagnosis.endpoints import (
    body_overlaps,
    occupied,
    outside_map,
    wrong_way,
)
from astar_planner.planners.diagnosis.passages import no_manoeuvre, no_way

__all__ = ["body_overlaps", "no_manoeuvre", "no_way", "occupied", "outside_map", "wrong_way"]
