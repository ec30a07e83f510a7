"""The map, the robot and the rules that a command's options describe."""

import argparse
from typing import TYPE_CHECKING, NamedTuple

from astar_planner.config import SETTINGS, PlannerConfig
from astar_planner.core.grid_map import GridMap
from astar_planner.core.zone import Zone
from astar_planner.maps import load_map
from astar_planner.maps.geojson import load_zones
from astar_planner.service.settings_file import read_parameter_file

if TYPE_CHECKING:
    from astar_planner.planner import Planner


class Inputs(NamedTuple):
    """All that a planner is made of. Reading it does not wait for numba."""

    grid: GridMap
    config: PlannerConfig
    zones: list[Zone]
    mask: GridMap | None

    def planner(self) -> "Planner":
        """Return the planner."""
        from astar_planner.planner import Planner

        planner = Planner(self.grid, self.config)
        if self.mask:
            planner.set_keepout(self.mask)
        if self.zones:
            planner.set_zones(self.zones)
        return planner


def read_inputs(options: argparse.Namespace) -> Inputs:
    """Read the files that some options name. Flags win over a parameter file."""
    names = [*SETTINGS, "zones"]
    settings = {name: value for name in names if (value := getattr(options, name)) is not None}
    if options.params_file:
        settings = read_parameter_file(options.params_file, settings, names)
    zones_file = settings.pop("zones", "")
    config = PlannerConfig(**settings)
    return Inputs(
        grid=load_map(options.map),
        config=config,
        zones=load_zones(str(zones_file)) if zones_file else [],
        mask=load_map(options.keepout, exact=True) if options.keepout else None,
    )
