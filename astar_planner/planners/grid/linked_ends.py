"""Many starts or goals, each joined to the grid just as a plan would join it."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Cell, MapEnd
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.planners.grid.endpoints import Link, clear_links
from astar_planner.planners.grid.routing import departures


class LinkedEnds:
    """Ends in the map frame, from which the robot is `leaving` or else at which it arrives.

    Attributes:
        points: All of them, in cell coordinates.
        numbers: Those of the ends that are on the map and not blocked.
        cells: For each of those, the cell of its first link.
    """

    def __init__(
        self,
        space: ConfigurationSpace,
        ends: Sequence[MapEnd],
        deadline: Deadline,
        *,
        leaving: bool,
    ) -> None:
        self.points = [space.grid.to_cells(end[0], end[1]) for end in ends]
        self.numbers: list[int] = []
        self.cells: list[Cell] = []
        self._space = space
        self._deadline = deadline
        self._leaving = leaving
        for number in range(len(ends)):
            deadline.check()
            if link := next(self._links(number), None):
                self.numbers.append(number)
                self.cells.append(link.cell)

    def with_a_second_link(self, is_of_interest: NDArray[np.bool_]) -> list[int]:
        """Return the numbers of those that could also join the grid on another patch of floor."""
        numbers = (number for number in self.numbers if is_of_interest[number])
        return [n for n in numbers if len({link.cell for link in islice(self._links(n), 3)}) > 1]

    def _links(self, number: int) -> Iterator[Link]:
        space = self._space
        point = self.points[number]
        if not space.grid.contains(point):
            return iter(())
        if self._leaving:
            return departures(space, point, self._deadline)
        return (
            clear_links(space, point, self._deadline) if space.is_clear(point, point) else iter(())
        )
