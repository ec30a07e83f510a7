"""The steep cost of the last few centimetres before an obstacle. All is in cells."""

from typing import NamedTuple

from astar_planner.cell_config import CellConfig
from astar_planner.core.kernels import inlined

_TIMES_THE_COST_WEIGHT = 8.0


class Proximity(NamedTuple):
    """A cost for each cell of travel that falls as a parabola, to nothing at a gap of `band`."""

    band: float
    touching: float


def proximity_of(config: CellConfig, inscribed_radius: float) -> Proximity:
    """Return the cost for a robot. It reaches no farther from obstacles than the inflation does."""
    band = config.proximity_band
    if config.settings.map_type != "costmap":
        band = min(band, config.inflation_radius - inscribed_radius)
    if band <= 0 or not config.settings.cost_weight:
        return Proximity(1e-9, 0.0)
    return Proximity(band, _TIMES_THE_COST_WEIGHT * config.settings.cost_weight)


@inlined
def outline_surcharge(proximity: Proximity, outline_gap: float, circle_gap: float) -> float:
    """Return the cost of an outline's gap, less its inscribed circle's, which the cells bear."""
    of_outline = max(1 - max(outline_gap, 0.0) / proximity.band, 0.0) ** 2
    of_circle = max(1 - max(circle_gap, 0.0) / proximity.band, 0.0) ** 2
    return proximity.touching * max(of_outline - of_circle, 0.0)
