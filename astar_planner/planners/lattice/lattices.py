"""One robot's state lattices on one map, and the clearances that they read."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from astar_planner.cell_config import CellConfig
from astar_planner.collision.footprint_checker import FootprintChecker
from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Box
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.motion_cost import SteeringContext
from astar_planner.robot.motion import motion_model_of
from astar_planner.robot.primitive_table import primitive_set
from astar_planner.search.lattice.nodes import Lattice
from astar_planner.search.lattice.search import LatticeSearch

_PERIMETER_STATES = 2000
# When the coarse lattice fails, the goal is often shut in. This shows it without a whole flood.
_FALLBACK_PERIMETER_STATES = 100_000


class Lattices:
    """A `MapCache` that builds each lattice when it is first needed.

    Attributes:
        pitch: The cells between the nodes of the usual one.
    """

    def __init__(self, space: ConfigurationSpace, config: CellConfig) -> None:
        assert space.clearances is not None
        self.clearances = space.clearances
        self.model = motion_model_of(config, space.body)
        self.along_axes = config.settings.connectivity == 4
        self.pitch = max(1, round(min(config.lattice_pitch, space.body.circumscribed_radius / 2.5)))
        self._space = space
        self._far = max(config.proximity_band, 2.0) + 1
        self._searches: dict[int, LatticeSearch] = {}

    @property
    def checker(self) -> FootprintChecker:
        """The body among the present obstacles, for kernels."""
        space = self._space
        clearances = self.clearances.padded
        return FootprintChecker(space.body, space.obstacles, clearances, space.wanted, self._far)

    def steering(self, config: CellConfig) -> SteeringContext:
        """Return the robot on this map, for kernels."""
        space = self._space
        return SteeringContext(
            self.model, self.checker, space.proximity, config.path_spacing, space.traffic
        )

    def search_at(self, pitch: int, deadline: Deadline) -> LatticeSearch:
        """Return the search of the lattice with a node on every `pitch`-th cell."""
        if pitch not in self._searches:
            moves = primitive_set(self._space.body, self.model, pitch, self.along_axes, deadline)
            self._searches[pitch] = LatticeSearch(
                Lattice(self._space, self.clearances, pitch, moves),
                _PERIMETER_STATES if pitch == self.pitch else _FALLBACK_PERIMETER_STATES,
            )
        return self._searches[pitch]

    def refresh(self, changes: list[Box]) -> None:
        """Follow the space to its new obstacles, which differ only within `changes`."""
        for change in changes:
            self.clearances.forget(self.clearances.affected_by(change))
        self._refresh_nodes(changes)

    def _refresh_nodes(self, changes: list[Box]) -> None:
        for search in self._searches.values():
            search.lattice.refresh(self._space, changes)

    @contextmanager
    def for_now(self, change: Box, deadline: Deadline) -> Iterator[None]:
        """Follow a change to the space that is undone when the block ends."""
        with self.clearances.set_aside(self.clearances.affected_by(change), deadline):
            try:
                self._refresh_nodes([change])
                yield
            finally:
                self._refresh_nodes([change])

    def prepare(self, deadline: Deadline, lock: AbstractContextManager[None]) -> None:
        """Work out now what plans would otherwise work out as they go."""
        primitive_set(self._space.body, self.model, self.pitch, self.along_axes, deadline)
        self.clearances.fill_in_turns(deadline, lock)
