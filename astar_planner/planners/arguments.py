"""Checks on what users pass to a planner. Each returns its value, or raises `ValueError`."""

from collections.abc import Sequence, Sized
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from astar_planner.core.checks import finite_numbers
from astar_planner.core.units import Floats, MapEnd
from astar_planner.errors import InvalidInputError
from astar_planner.plan import Plan

MAX_ENDS = 10_000
_FARTHEST_METRES = 1e12
_Kind = TypeVar("_Kind")


def expect(kind: type[_Kind], name: str, value: object) -> _Kind:
    """Check a value's type."""
    if not isinstance(value, kind):
        raise InvalidInputError(f"{name} must be a {kind.__name__}, not a {type(value).__name__}")
    return value


def checked_end(name: str, end: Sequence[float]) -> MapEnd:
    """Check a start or a goal."""
    return finite_numbers(name, end, (2, 3), "(x, y) or (x, y, yaw)")


def checked_ends(name: str, ends: Sequence[Sequence[float]]) -> list[MapEnd]:
    """Check many starts or goals."""
    if not isinstance(ends, Sized) or len(ends) > MAX_ENDS:
        raise InvalidInputError(f"the {name}s must be a list of at most {MAX_ENDS:,} poses")
    return [checked_end(f"each {name}", end) for end in ends]


def checked_path(name: str, poses: ArrayLike, *, least: int) -> Floats:
    """Check (N, 3) poses, of which there must be at `least` one or two."""
    rows = np.asarray(poses, float)
    if not (rows.shape[1:] == (3,) and len(rows) >= least and abs(rows).max() < _FARTHEST_METRES):
        count = "one" if least == 1 else "two"
        raise InvalidInputError(f"{name} must be {count} or more rows of finite x, y and yaw")
    return rows


def checked_plan(plan: Plan) -> Plan:
    """Check a plan that its user may have changed."""
    poses = expect(np.ndarray, "plan.poses", expect(Plan, "plan", plan).poses)
    checked_path("plan.poses", poses, least=2)
    return plan
