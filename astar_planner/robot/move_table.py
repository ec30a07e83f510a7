"""A lattice's moves as arrays for the search, with the cells that each one sweeps."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.grid import Floats
from astar_planner.robot.body import Body
from astar_planner.robot.lattice_moves import HEADINGS, YAWS, Move, lattice_moves, plain_moves
from astar_planner.robot.motion import LARGEST_TURN, Drive, sample
from astar_planner.robot.sweep import row_runs, swept_cells

SAFETY_GAP = 0.02
"""In cells: how far a body that has a heading keeps from obstacles, beyond its padding."""

_MOVE = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("factor", "f8"),
        ("extra", "f8"),
        ("room", "f8"),  # with more clearance than this at each node of the chain, it is clear
        ("first_step", "i4"),
        ("last_step", "i4"),
        ("first_span", "i4"),
        ("last_span", "i4"),
    ]
)
_STEP = np.dtype([("x", "i4"), ("y", "i4"), ("length", "f8")])
Spans = NDArray[np.int64]
"""Rows of (y, first x, last x + 1, whether only the centre goes there), in cells from a node."""


class MoveTable(NamedTuple):
    """The moves out of state s are `moves[first[s]:first[s + 1]]`.

    A move's spans leave out what the body covers as it begins, which is known to be clear.
    """

    first: NDArray[np.int64]
    moves: NDArray[Any]
    steps: NDArray[Any]
    spans: Spans


class MoveSet(NamedTuple):
    """All that a search needs to know of one robot on one lattice."""

    forwards: MoveTable
    backwards: MoveTable
    """The same moves from their ends to their beginnings."""
    plain: MoveTable
    motions: list[Floats]
    """Those of each move in `forwards`."""
    twins: list[int]
    """For each move in `backwards`, its number in `forwards`."""
    standing: list[Spans]
    """The cells that the body covers at each heading."""
    reach: int
    """The most nodes that a move goes along either axis."""


def move_set(body: Body, drive: Drive, pitch: int, along_axes: bool) -> MoveSet:
    """Return the tables, which are kept for the next map of the same resolution."""
    return _move_set(body.corners.tobytes(), body[1:], drive, pitch, along_axes)


@functools.lru_cache(maxsize=8)
def _move_set(
    corners: bytes, radii: tuple[float, float, float], drive: Drive, pitch: int, along_axes: bool
) -> MoveSet:
    body = Body(np.frombuffer(corners).reshape(-1, 2), *radii)
    moves = lattice_moves(drive, pitch, along_axes)
    reach = max(int(np.abs(move.chain).max()) for move in moves)
    sweeps = _Sweeps(body, reach * pitch)
    tracks = _Sweeps(Body(np.zeros((1, 2)), 0.0, 0.0, 0.0), reach * pitch)
    forwards, backwards = [], []
    for move in moves:
        cells, (x, y) = sweeps.of(move.source, move.motions), move.chain[-1]
        track = _spans(tracks.of(move.source, move.motions), only_the_centre=True)
        forwards.append((move, np.vstack([_spans(cells & ~sweeps.of(move.source)), track])))
        from_end = np.roll(cells, (-y * pitch, -x * pitch), axis=(0, 1))
        chain = [(node_x - x, node_y - y) for node_x, node_y in move.chain[::-1]]
        twin = move._replace(source=move.target, target=move.source, chain=chain)
        track = track - np.array([y, x, x, 0]) * pitch
        backwards.append((twin, np.vstack([_spans(from_end & ~sweeps.of(move.target)), track])))
    twins = sorted(range(len(moves)), key=lambda number: moves[number].target)
    return MoveSet(
        forwards=_table(forwards, pitch),
        backwards=_table([backwards[number] for number in twins], pitch),
        plain=_table([(move, np.empty((0, 4), np.int64)) for move in plain_moves()], pitch),
        motions=[move.motions for move in moves],
        twins=twins,
        standing=[_spans(sweeps.of(heading)) for heading in range(HEADINGS)],
        reach=reach,
    )


class _Sweeps:
    """Swept cells on one square canvas. A quarter turn of a sweep needs no new geometry."""

    def __init__(self, body: Body, travel: int) -> None:
        self._body, self._reach = body, int(1.1 * body.outer + 1.2 * travel) + 4
        # A corner's true arc, and the chords that a path will take, each stray from these chords.
        self._stray = (body.outer + 2 * travel) * LARGEST_TURN**2 / 8
        self._known: dict[tuple[int, bytes], NDArray[np.bool_]] = {}

    def of(self, state: int, motions: Floats | None = None) -> NDArray[np.bool_]:
        motions = np.empty((0, 3)) if motions is None else motions
        quarters, heading = divmod(state % HEADINGS, HEADINGS // 4)
        key = heading, (motions.round(6) + 0.0).tobytes()
        if key not in self._known:
            poses = sample((0.0, 0.0, float(YAWS[heading])), motions, np.inf, False)
            margin = 2 * (SAFETY_GAP + self._stray)
            self._known[key] = swept_cells(self._body, poses, margin, self._reach)
        return np.rot90(self._known[key], -quarters)


def _spans(cells: NDArray[np.bool_], only_the_centre: bool = False) -> Spans:
    spans = row_runs(cells) - len(cells) // 2
    return np.column_stack([spans, np.full(len(spans), only_the_centre, np.int64)])


def _table(swept_moves: Sequence[tuple[Move, Spans]], pitch: int) -> MoveTable:
    rows, span_count = [], 0
    steps: list[tuple[int, int, float]] = []
    for move, spans in swept_moves:
        chain, first_step = np.array(move.chain), len(steps)
        lengths = pitch * np.hypot(*np.diff(chain, axis=0).T)
        steps += [(x, y, length) for (x, y), length in zip(move.chain[1:], lengths, strict=True)]
        places = first_step, len(steps), span_count, span_count + len(spans)
        rows.append((*move[:2], move.factor, move.extra, _room(spans, chain * pitch), *places))
        span_count += len(spans)
    moves = np.array(rows, _MOVE)
    first = np.searchsorted(moves["source"], np.arange(moves["source"].max() + 2))
    spans = np.concatenate([spans for _, spans in swept_moves])
    return MoveTable(first, moves, np.array(steps, _STEP), np.ascontiguousarray(spans, np.int64))


def _room(spans: Spans, chain: NDArray[np.int64]) -> float:
    """Return how far the farthest swept square is from the nearest node of the chain."""
    cells = np.array([(x, y) for y, first, last, _ in spans.tolist() for x in range(first, last)])
    if not len(cells):
        return -1.0
    gaps = np.maximum(np.abs(cells[:, None] - chain) - 0.5, 0)
    return float(np.hypot(gaps[..., 0], gaps[..., 1]).min(axis=1).max()) + 1e-3
