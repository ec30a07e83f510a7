"""`astar_planner matrix`: the table of costs or lengths between named stations."""

import argparse
import csv
import io
import sys
import time
from collections.abc import Callable, Sequence

import numpy as np

from astar_planner.cli.inputs import read_inputs
from astar_planner.core.units import Floats
from astar_planner.maps.stations import read_stations

_SECONDS_BETWEEN_REPORTS = 2.0
_MOST_NAMES = 10


def run_matrix(options: argparse.Namespace) -> None:
    """Write a row for each start and a column for each goal, and name any without a route."""
    inputs = read_inputs(options)
    starts = read_stations(options.stations)
    goals = read_stations(options.to) if options.to else starts
    if options.output and not options.output.parent.is_dir():
        raise ValueError(f"--output: there is no folder {options.output.parent}")
    lists = (file for file in (options.stations, options.to) if file)
    if options.output and options.output.resolve() in (file.resolve() for file in lists):
        raise ValueError(f"--output would overwrite the stations in {options.output}")
    ends = list(starts.values()), list(goals.values())
    table = getattr(inputs.planner().matrix(*ends, progress=_reporter()), options.values)
    text = _as_csv(options.values, list(starts), list(goals), table)
    if options.output:
        # Without the mark, Excel takes the names for another encoding.
        options.output.write_text(text, encoding="utf-8" if text.isascii() else "utf-8-sig")
    else:
        sys.stdout.write(text)
    has_a_route = table < np.inf
    if not options.to and len(starts) > 1:
        np.fill_diagonal(has_a_route, val=False)
    _warn_of("No route leads from", list(starts), has_a_route.any(axis=1).tolist())
    _warn_of("No route leads to", list(goals), has_a_route.any(axis=0).tolist())


def _reporter() -> Callable[[int, int], None]:
    began = last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        now = time.monotonic()
        if now - last >= _SECONDS_BETWEEN_REPORTS:
            last = now
            left = (now - began) * (total - done) / done
            print(f"{done} of {total} stations done; about {left:.0f} s to go", file=sys.stderr)

    return report


def _as_csv(corner: str, starts: list[str], goals: list[str], table: Floats) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([corner, *map(_as_text, goals)])
    for name, row in zip(starts, table, strict=True):
        writer.writerow([_as_text(name), *(f"{value:.3f}" for value in row.tolist())])
    return text.getvalue()


def _as_text(name: str) -> str:
    """Keep a spreadsheet from running a name as a formula."""
    return f"'{name}" if name[0] in "=+-@" else name


def _warn_of(opening: str, names: list[str], has_a_route: Sequence[bool]) -> None:
    lost = [repr(name) for name, is_joined in zip(names, has_a_route, strict=True) if not is_joined]
    if lost:
        more = f" and {len(lost) - _MOST_NAMES} more" if len(lost) > _MOST_NAMES else ""
        listed = ", ".join(lost[:_MOST_NAMES])
        print(f"{opening} {listed}{more}. `astar_planner plan` says why.", file=sys.stderr)
