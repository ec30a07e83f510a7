"""The motion primitives of a state lattice. Offsets are in nodes, which are `pitch` cells apart.

A state is a heading, plus `HEADINGS` for a car in reverse gear.
"""

import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from astar_planner.core.deadline import Deadline
from astar_planner.core.units import Cell, Floats
from astar_planner.robot.motion import REVERSE_FACTOR, Motion, MotionModel, pace, sample, surcharge

HEADINGS = 16
_QUARTER = [(1, 0), (2, 1), (1, 1), (1, 2)]
STEPS = [
    step
    for sign in (1, -1)
    for step in [(sign * x, sign * y) for x, y in _QUARTER]
    + [(-sign * y, sign * x) for x, y in _QUARTER]
]
"""The shortest offset along each heading."""
YAWS = np.array([math.atan2(y, x) for x, y in STEPS])
_ARC_HEADINGS = (1, 2, 4)
# Per cell of an arc's radius and radian of its turn: just enough to prefer the straight way.
_STEERING_PRICE = 0.1


class Primitive(NamedTuple):
    """One edge of the lattice.

    It costs `extra`, plus `factor` times the cost of the `chain`: nodes along the way from (0, 0)
    to its end, each one of `STEPS` from the last. So no move is cheaper than those steps alone.
    """

    source: int
    target: int
    motions: Floats
    chain: list[Cell]
    factor: float
    extra: float


def motion_primitives(
    model: MotionModel, pitch: int, along_axes: bool, deadline: Deadline
) -> list[Primitive]:
    """Return every move, in order of its source state."""
    make = _spinner_moves if model.turns_on_the_spot else _car_moves
    moves = []
    for heading in range(HEADINGS):
        for move in make(model, pitch, heading):
            deadline.check()
            moves.append(move)
    kept = (move for move in moves if not (along_axes and all(move.chain[-1])))
    return sorted(kept, key=lambda move: move.source)


def _turn(heading: int, change: int) -> float:
    return math.remainder(YAWS[(heading + change) % HEADINGS] - YAWS[heading], math.tau)


def _spinner_moves(model: MotionModel, pitch: int, heading: int) -> Iterator[Primitive]:
    for change in (1, -1):
        spin = np.array([(0.0, _turn(heading, change), 0.0)])
        price = surcharge(model, spin, 0, 0)
        yield Primitive(heading, (heading + change) % HEADINGS, spin, [(0, 0)], 1.0, price)
    for change in range(0, HEADINGS, 2 if model.slides else HEADINGS // 2):
        step = STEPS[(heading + change) % HEADINGS]
        slide = _turn(heading, change)
        length = pitch * math.hypot(*step)
        motion = (
            Motion(-length, 0.0, 0.0) if change == HEADINGS // 2 else Motion(length, 0.0, slide)
        )
        if model.reverses or math.cos(slide) > -1e-9:
            yield Primitive(heading, heading, np.array([motion]), [(0, 0), step], pace(motion), 0.0)


def _car_moves(model: MotionModel, pitch: int, heading: int) -> Iterator[Primitive]:
    line = np.array([(pitch * math.hypot(*STEPS[heading]), 0.0, 0.0)])
    forwards = [Primitive(heading, heading, line, [(0, 0), STEPS[heading]], 1.0, 0.0)]
    yield forwards[-1]
    for change in (side * count for count in _ARC_HEADINGS for side in (1, -1)):
        forwards.append(_arc(model, pitch, heading, change))
        yield forwards[-1]
    if model.reverses:
        for move in forwards:
            yield move._replace(
                source=move.source + HEADINGS,
                target=move.target + HEADINGS,
                motions=move.motions * (-1, 1, 1),
                chain=[(-x, -y) for x, y in move.chain],
                factor=move.factor * REVERSE_FACTOR,
            )
        for gears in ((heading, heading + HEADINGS), (heading + HEADINGS, heading)):
            yield Primitive(*gears, np.empty((0, 3)), [(0, 0)], 1.0, model.cusp_price)


@functools.lru_cache(maxsize=1024)  # so that a deadline loses no work
def _arc(model: MotionModel, pitch: int, heading: int, change: int) -> Primitive:
    """Return the shortest rounded corner that ends on a node and is no tighter than allowed."""
    turn = _turn(heading, change)
    yaw = YAWS[heading]
    target = (heading + change) % HEADINGS
    half_tangent = math.tan(abs(turn) / 2)
    directions = [[math.cos(yaw), math.cos(yaw + turn)], [math.sin(yaw), math.sin(yaw + turn)]]
    # A node lies within one step along each heading of where the tightest arc would end.
    tightest = np.sum(directions, axis=1) * model.radius * half_tangent / pitch
    nodes = np.mgrid[-6:7, -6:7].reshape(2, -1) + np.rint(tightest)[:, None]
    legs = np.linalg.solve(directions, nodes * pitch)
    fits = legs.min(axis=0) >= model.radius * half_tangent - 1e-9
    before, after = legs[:, np.where(fits, legs.sum(axis=0), np.inf).argmin()]
    tangent = min(before, after)
    arc = tangent / half_tangent * abs(turn)
    motions = np.array([(before - tangent, 0, 0), (arc, turn, 0), (after - tangent, 0, 0)])
    motions = motions[motions[:, 0] > 1e-9]
    chain = _chain(sample((0.0, 0.0, float(yaw)), motions, pitch / 4, evenly=True)[:, :2] / pitch)
    chain_length = pitch * np.hypot(*np.diff(chain, axis=0).T).sum()
    factor = max(1.0, motions[:, 0].sum() / chain_length)
    return Primitive(
        heading, target, motions, chain, factor, _STEERING_PRICE * model.radius * abs(turn)
    )


def _chain(curve: Floats) -> list[Cell]:
    """Return the shortest chain of steps through the nodes nearest to a dense curve."""
    nodes = list(dict.fromkeys((round(x), round(y)) for x, y in curve.tolist()))
    best = [(0.0, nodes[:1])]
    for x, y in nodes[1:]:
        best.append(
            min(
                (length + math.dist(chain[-1], (x, y)), [*chain, (x, y)])
                for length, chain in best[-4:]
                if (x - chain[-1][0], y - chain[-1][1]) in STEPS
            )
        )
    return best[-1][1]
