"""Checks on the numbers that users give."""

import math
import reprlib
from numbers import Real
from typing import Any

from astar_planner.errors import InvalidInputError


def is_finite(value: Any) -> bool:
    """Whether `value` is a real number that a float can hold, and not NaN or a boolean."""
    # The first two types spare the common case the slow check against an abstract class.
    is_real = isinstance(value, (float, int, Real)) and not isinstance(value, bool)
    try:
        return is_real and math.isfinite(value)
    except OverflowError:
        return False


def finite_numbers(name: str, values: Any, sizes: tuple[int, ...], form: str) -> tuple[float, ...]:
    """Return `values` as floats, or raise `ValueError` saying that `name` must look like `form`."""
    try:
        if len(values) in sizes and all(map(is_finite, values)):
            return tuple(map(float, values))
    except TypeError:
        pass
    raise InvalidInputError(
        f"{name} must be {form}, all finite numbers, not {reprlib.repr(values)}"
    )
