"""Solve sliding puzzles with IDA*, and see what a better heuristic saves.

A board is its tiles row by row. 0 is the blank, and the goal is 0 1 2 ...
"""

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from operator import getitem
from pathlib import Path

from astar_planner import GraphResult, PatternDatabase, ida_star, max_of, sum_of

Heuristic = Callable[[bytes], float]
EIGHT_PUZZLE = bytes([7, 2, 4, 5, 0, 6, 8, 3, 1])
GROUPS = (1, 2, 3), (4, 5, 6, 7), (8, 9, 10, 11), (12, 13, 14, 15)
OTHER = 255
"""In a pattern, any tile that is not of its group."""
MIRROR = bytes(4 * (square % 4) + square // 4 for square in range(16))


@cache
def steps_between(squares: int) -> list[list[int]]:
    """Return [a][b]: the moves that a lone tile needs from one square to another."""
    places = [divmod(square, math.isqrt(squares)) for square in range(squares)]
    return [[abs(y - v) + abs(x - u) for v, u in places] for y, x in places]


@cache
def beside(square: int, squares: int) -> list[int]:
    """Return the squares that share a side with one."""
    return [other for other, steps in enumerate(steps_between(squares)[square]) if steps == 1]


def moves(board: bytes) -> Iterator[tuple[bytes, int]]:
    """Yield each board that is a move away. A pattern counts only the moves of its own tiles."""
    blank = board.index(0)
    for square in beside(blank, len(board)):
        tiles = bytearray(board)
        tiles[blank] = board[square]
        tiles[square] = 0
        yield bytes(tiles), 0 if board[square] == OTHER else 1


def misplaced_tiles(board: bytes) -> int:
    """Count the tiles that are not on their own squares."""
    return sum(tile not in (0, square) for square, tile in enumerate(board))


def manhattan_distance(squares: int) -> Heuristic:
    """Return a heuristic: the moves needed if tiles could pass through each other."""
    by_square = [[0, *steps[1:]] for steps in steps_between(squares)]
    return lambda board: sum(map(getitem, by_square, board))


def pattern_database(group: Sequence[int]) -> Heuristic:
    """Return a heuristic: how often a group of the 15-puzzle's tiles must move."""
    disguise = bytes(tile if tile in (0, *group) else OTHER for tile in range(256))
    # Every move can be undone, so a pattern's predecessors are its neighbours.
    return PatternDatabase(bytes(range(16)), moves, lambda board: board.translate(disguise))


def pattern_databases() -> Heuristic:
    """Return the groups' sum, for a board or its mirror image, which is as hard to solve."""
    total = sum_of(*map(pattern_database, GROUPS))
    return max_of(total, lambda board: total(bytes(MIRROR[board[square]] for square in MIRROR)))


def solve(board: bytes, heuristic: Heuristic) -> GraphResult[bytes]:
    """Return a shortest solution."""
    if sorted(board) != list(range(len(board))) or not is_solvable(board):
        raise ValueError(f"the board {list(board)} cannot be solved")
    return ida_star(board, bytes(range(len(board))), moves, heuristic)


def is_solvable(board: bytes) -> bool:
    """Whether the goal can be reached. Each move flips the parity of both terms."""
    inversions = sum(a > b for index, a in enumerate(board) for b in board[index:])
    return (inversions + steps_between(len(board))[0][board.index(0)]) % 2 == 0


def read_boards(file: Path) -> dict[int, tuple[int, bytes]]:
    """Read lines of a number, the published length, and 16 tiles."""
    rows = [list(map(int, line.split())) for line in file.read_text().splitlines() if line.strip()]
    return {number: (length, bytes(tiles)) for number, length, *tiles in rows}


def compare(name: str, board: bytes, heuristics: dict[str, Heuristic]) -> None:
    """Print the length of a solution and the expansions, for each heuristic."""
    for label, heuristic in heuristics.items():
        result = solve(board, heuristic)
        print(f"{name}, {label}: {result.cost:g} moves, {result.expanded:,} expanded", flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    """Solve an 8-puzzle, then any 15-puzzles that the arguments choose."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="lines of number, length and 16 tiles")
    parser.add_argument("--boards", nargs="+", type=int, default=[12, 42, 55, 79, 85])
    options = parser.parse_args(arguments)
    simple = {"misplaced tiles": misplaced_tiles, "Manhattan distance": manhattan_distance(9)}
    compare("8-puzzle", EIGHT_PUZZLE, simple)
    if options.file:
        boards = read_boards(options.file)
        if missing := set(options.boards) - set(boards):
            parser.error(f"{options.file} has no board {min(missing)}")
        better = {"Manhattan distance": manhattan_distance(16), "patterns": pattern_databases()}
        for number in options.boards:
            length, board = boards[number]
            compare(f"board {number} (published: {length})", board, better)


if __name__ == "__main__":
    main()
