"""A lattice's motion primitives as arrays for the search, with the cells that each one sweeps."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.kernels import kernel
from astar_planner.core.units import Floats
from astar_planner.robot.body import SAFETY_GAP, Body, disc
from astar_planner.robot.motion import LARGEST_TURN, MotionModel, sample
from astar_planner.robot.primitives import HEADINGS, YAWS, Primitive, motion_primitives
from astar_planner.robot.sweep import Stencil, edge_cells, row_runs, swept_cells
from astar_planner.robot.tracks import chain_marks, track_marks

_MOVE = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("x", "i4"),  # of its last node
        ("y", "i4"),
        ("least", "f8"),  # its cost on open floor
        ("factor", "f8"),
        ("extra", "f8"),
        ("clearance", "f8"),  # with more clearance than this at each node of the chain, it is clear
        ("probe_clearance", "f8"),  # likewise at each of its probes
        ("outline_reach", "f8"),  # from the chain to the farthest probe
        ("travel", "f8"),  # of the corner that goes farthest
        ("first_probe", "i4"),
        ("last_probe", "i4"),
        ("first_mark", "i4"),
        ("last_mark", "i4"),
        ("first_step", "i4"),
        ("last_step", "i4"),
        ("first_span", "i4"),
        ("first_centre_span", "i4"),
        ("last_span", "i4"),
    ]
)
_STEP = np.dtype([("x", "i4"), ("y", "i4"), ("length", "f8")])
Spans = NDArray[np.int64]
"""Rows of (y, first x, last x + 1, whether only the centre goes there), in cells from a node."""
_PROBES_PER_RADIUS = 5


class PrimitiveTable(NamedTuple):
    """The moves out of state s are `moves[first[s]:first[s + 1]]`.

    A move's spans leave out what the body covers as it begins, which is known to be clear. Its
    probes are the (x, y) of cells spread round the edge of all that it sweeps. Its marks are the
    (x, y) of points on the centre's track, each with the unit vector of travel there.
    """

    first: NDArray[np.int64]
    moves: NDArray[Any]
    steps: NDArray[Any]
    spans: Spans
    probes: NDArray[np.int64]
    marks: Floats


class PrimitiveSet(NamedTuple):
    """All that a search needs to know of one robot on one lattice."""

    forwards: PrimitiveTable
    backwards: PrimitiveTable
    """The same moves from their ends to their beginnings."""
    motions: list[Floats]
    """Those of each move in `forwards`."""
    twins: list[int]
    """For each move in `backwards`, its number in `forwards`."""
    standing: NDArray[np.int64]
    """[heading]: the spans that the body covers, with empty ones to make the lengths equal."""
    reach: int
    """The most nodes that a move goes along either axis."""


class _Swept(NamedTuple):
    record: NDArray[Any]
    """With its ranges counted from 0."""
    steps: NDArray[Any]
    spans: Spans
    probes: NDArray[np.int64]
    marks: Floats


def primitive_set(
    body: Body, model: MotionModel, pitch: int, along_axes: bool, deadline: Deadline
) -> PrimitiveSet:
    """Return the tables. Work is kept past a deadline, and for other maps of this resolution."""
    return _builder(body.corners.tobytes(), body[1:], model, pitch, along_axes).finish(deadline)


@functools.lru_cache(maxsize=8)
def _builder(
    corners: bytes, radii: tuple[float, ...], model: MotionModel, pitch: int, along_axes: bool
) -> "_Builder":
    body = Body(np.frombuffer(corners).reshape(-1, 2), *radii)
    return _Builder(body, model, pitch, along_axes)


class _Builder:
    """Sweeps one move at a time. Threads may share it: at worst two sweep the same move."""

    def __init__(self, body: Body, model: MotionModel, pitch: int, along_axes: bool) -> None:
        self._body = body
        self._drive = model
        self._pitch = pitch
        self._along_axes = along_axes
        self._standing: dict[int, Stencil] = {}
        self._swept: dict[int, tuple[_Swept, _Swept]] = {}
        self._finished: PrimitiveSet | None = None

    def finish(self, deadline: Deadline) -> PrimitiveSet:
        if self._finished is None:
            self._finished = self._build(deadline)
        return self._finished

    def _build(self, deadline: Deadline) -> PrimitiveSet:
        moves = motion_primitives(self._drive, self._pitch, self._along_axes, deadline)
        reach = max(max(abs(x), abs(y)) for move in moves for x, y in move.chain)
        # A corner's true arc, and the chords that a path will take, each stray from these chords.
        stray = (self._body.circumscribed_radius + 2 * reach * self._pitch) * LARGEST_TURN**2 / 8
        margin = 2 * (SAFETY_GAP + stray)
        for heading in set(range(HEADINGS)) - self._standing.keys():
            deadline.check()
            pose = np.array([(0.5, 0.5, YAWS[heading])])
            self._standing[heading] = swept_cells(self._body, pose, margin, deadline)
        for number in set(range(len(moves))) - self._swept.keys():
            deadline.check()
            self._swept[number] = self._both_ways(moves[number], margin, deadline)
        twins = sorted(range(len(moves)), key=lambda number: moves[number].target)
        return PrimitiveSet(
            forwards=_table([self._swept[number][0] for number in range(len(moves))], deadline),
            backwards=_table([self._swept[number][1] for number in twins], deadline),
            motions=[move.motions for move in moves],
            twins=twins,
            standing=_stacked([_spans(self._standing[heading]) for heading in range(HEADINGS)]),
            reach=reach,
        )

    def _both_ways(
        self, move: Primitive, margin: float, deadline: Deadline
    ) -> tuple[_Swept, _Swept]:
        """Return a move, and its twin that leads from its end to its beginning."""
        start = 0.5, 0.5, float(YAWS[move.source % HEADINGS])
        pieces = (
            1 if move.motions[:, 0].any() else int(abs(move.motions[:, 1]).sum() / LARGEST_TURN) + 1
        )
        poses = sample(
            start, np.repeat(move.motions / pieces, pieces, axis=0), np.inf, evenly=False
        )
        cells = swept_cells(self._body, poses, margin, deadline)
        track = _spans(swept_cells(disc(0.0), poses, margin, deadline), only_the_centre=True)
        probes = edge_cells(
            cells, max(round(self._body.circumscribed_radius / _PROBES_PER_RADIUS), 1)
        )

        marks = np.vstack([track_marks(start, move.motions), chain_marks(move.chain, self._pitch)])

        def from_node(move: Primitive, x: int, y: int) -> _Swept:
            x, y = x * self._pitch, y * self._pitch
            moved = Stencil(cells.left - x, cells.bottom - y, cells.mask.copy())
            _erase(moved, self._standing[move.source % HEADINGS])
            spans = np.vstack([_spans(moved), track - (y, x, x, 0)])
            return self._measured(move, spans, probes - (x, y), marks - (x, y, 0, 0))

        end_x, end_y = move.chain[-1]
        chain = [(x - end_x, y - end_y) for x, y in move.chain[::-1]]
        twin = move._replace(source=move.target, target=move.source, chain=chain)
        return from_node(move, 0, 0), from_node(twin, end_x, end_y)

    def _measured(
        self, move: Primitive, spans: Spans, probes: NDArray[np.int64], marks: Floats
    ) -> _Swept:
        chain = np.array(move.chain, np.int64)
        steps = np.empty(len(chain) - 1, _STEP)
        steps["x"], steps["y"] = chain[1:].T
        steps["length"] = self._pitch * np.hypot(*np.diff(chain, axis=0).T)
        record = np.zeros(1, _MOVE)
        for name in ("source", "target", "factor", "extra"):
            record[name] = getattr(move, name)
        record["x"], record["y"] = chain[-1]
        record["least"] = move.factor * steps["length"].sum() + move.extra
        of_the_body = spans[spans[:, 3] == 0]
        record["clearance"] = _needed_clearance(of_the_body, chain * self._pitch)
        record["probe_clearance"] = _needed_clearance(of_the_body, probes)
        offsets = probes[:, None] - chain[:: len(chain) // 16 + 1] * self._pitch
        record["outline_reach"] = np.hypot(*offsets.T).min(axis=0).max()
        lengths, turns, _ = abs(move.motions).T
        lever = self._body.circumscribed_radius - self._body.padding
        record["travel"] = lengths.sum() + turns.sum() * lever
        record["last_step"] = len(steps)
        record["first_centre_span"] = len(of_the_body)
        record["last_span"] = len(spans)
        record["last_probe"] = len(probes)
        record["last_mark"] = len(marks)
        return _Swept(record, steps, spans, probes, marks)


def _erase(stencil: Stencil, other: Stencil) -> None:
    left = max(stencil.left, other.left)
    bottom = max(stencil.bottom, other.bottom)
    right = min(part.left + part.mask.shape[1] for part in (stencil, other))
    top = min(part.bottom + part.mask.shape[0] for part in (stencil, other))
    stencil.part(left, bottom, right, top)[other.part(left, bottom, right, top)] = False


def _spans(stencil: Stencil, only_the_centre: bool = False) -> Spans:
    spans = row_runs(stencil)
    return np.column_stack([spans, np.full(len(spans), only_the_centre, np.int64)])


def _stacked(parts: list[Spans]) -> NDArray[np.int64]:
    stack = np.zeros((len(parts), max(map(len, parts)), 4), np.int64)
    for layer, part in zip(stack, parts, strict=True):
        layer[: len(part)] = part
    return stack


def _table(swept_moves: Sequence[_Swept], deadline: Deadline) -> PrimitiveTable:
    moves = np.concatenate([swept.record for swept in swept_moves])
    for part in ("step", "span", "probe", "mark"):
        firsts = np.cumsum(moves[f"last_{part}"]) - moves[f"last_{part}"]
        for name in _MOVE.names or ():
            if name.endswith(f"_{part}"):
                moves[name] += firsts
    deadline.check()
    return PrimitiveTable(
        first=np.searchsorted(moves["source"], np.arange(moves["source"].max() + 2)),
        moves=moves,
        steps=np.concatenate([swept.steps for swept in swept_moves]),
        spans=np.ascontiguousarray(np.concatenate([swept.spans for swept in swept_moves])),
        probes=np.ascontiguousarray(np.concatenate([swept.probes for swept in swept_moves])),
        marks=np.ascontiguousarray(np.concatenate([swept.marks for swept in swept_moves])),
    )


@kernel
def _needed_clearance(spans: Spans, chain: NDArray[np.int64]) -> float:
    """Return how far the farthest swept square is from the nearest cell of a chain."""
    farthest = -1.0
    node = 0
    for span in range(len(spans)):
        for x in range(spans[span, 1], spans[span, 2]):
            nearest = np.inf
            # The node that served the last square most often shows that this one is no record.
            for _ in range(len(chain)):
                dx = max(abs(x - chain[node, 0]) - 0.5, 0.0)
                dy = max(abs(spans[span, 0] - chain[node, 1]) - 0.5, 0.0)
                nearest = min(nearest, dx * dx + dy * dy)
                if nearest <= farthest:
                    break
                node = node + 1 if node + 1 < len(chain) else 0
            farthest = max(farthest, nearest)
    return math.sqrt(farthest) + 1e-3 if farthest >= 0 else -1.0
