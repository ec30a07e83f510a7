"""Small 4-connected grids to trace, written as text with y counting down from the top."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

Place = tuple[int, int]
"""(y, x), so that the smaller place is the one that comes first in reading order."""

MAX_SIDE = 60
EXAMPLES = {
    "shortcut": "....... ....... S22222G ....... .......",
    "open": "....... ....... S.....G ....... .......",
    "gap": "...#... ...#... S..#..G ...#... .......",
    "walled": "...#... ...#... S..#..G ...#... ...#...",
    "same": "....... ....... @...... ....... .......",
}
_COSTS = {**dict.fromkeys(".SG@", 1), **{str(cost): cost for cost in range(1, 10)}}


class Puzzle(NamedTuple):
    """Rows of cells, and the two ends."""

    rows: list[str]
    start: Place
    goal: Place

    def cost(self, place: Place) -> int:
        """Return the cost to enter a free cell."""
        return _COSTS[self.rows[place[0]][place[1]]]

    def neighbors(self, place: Place) -> Iterator[tuple[Place, float]]:
        """Yield the free cells beside one, with their costs."""
        y, x = place
        for row, column in ((y - 1, x), (y, x - 1), (y, x + 1), (y + 1, x)):
            inside = 0 <= row < len(self.rows) and 0 <= column < len(self.rows[0])
            if inside and self.rows[row][column] != "#":
                yield (row, column), self.cost((row, column))

    def distance(self, place: Place) -> float:
        """Return the Manhattan distance to the goal."""
        return abs(place[0] - self.goal[0]) + abs(place[1] - self.goal[1])


def read_puzzle(name: str) -> Puzzle:
    """Return the example of that name, or else the grid in that file."""
    if name in EXAMPLES:
        return parse_puzzle(name, EXAMPLES[name].replace(" ", "\n"))
    if not Path(name).is_file():
        raise ValueError(f"{name} is neither a file nor one of {', '.join(EXAMPLES)}")
    with Path(name).open(encoding="utf-8-sig", errors="replace") as file:
        return parse_puzzle(name, file.read(10 * MAX_SIDE**2))


def parse_puzzle(name: str, text: str) -> Puzzle:
    """Read one row a line, ignoring spaces. Errors call the grid `name`."""
    rows = [row for line in text.upper().splitlines() if (row := "".join(line.split()))]
    if len(rows) > MAX_SIDE or any(len(row) > MAX_SIDE for row in rows):
        raise ValueError(f"{name} is over the limit of {MAX_SIDE} x {MAX_SIDE} cells")
    for number, row in enumerate(rows, 1):
        if stray := row.strip("#" + "".join(_COSTS)):
            raise ValueError(f"{name}: row {number} has {stray[0]!r}; cells are . 1-9 # S G or @")
        if len(row) != len(rows[0]):
            raise ValueError(f"{name}: row {number} has {len(row)} cells, not {len(rows[0])}")
    ends = []
    for mark in "SG":
        found = [
            (y, x) for y, row in enumerate(rows) for x, c in enumerate(row) if c in (mark, "@")
        ]
        if len(found) != 1:
            raise ValueError(f"{name} must have one {mark}, not {len(found)}")
        ends += found
    return Puzzle(rows, *ends)
