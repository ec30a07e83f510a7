"""Run the benchmarks and print their tables."""

import argparse
import logging
from collections.abc import Callable
from pathlib import Path

import cv2

from astar_planner.planners.warm_up import warm_up_fully
from benchmarks.changes import change_tables
from benchmarks.chart import save_chart
from benchmarks.deadlines import deadline_tables
from benchmarks.fleets import fleet_tables
from benchmarks.graphs import graph_tables
from benchmarks.maps import MAPS
from benchmarks.people import people_table
from benchmarks.planning import planning_tables
from benchmarks.room_to_spare import room_tables
from benchmarks.search import Results, search_tables
from benchmarks.service import service_tables
from benchmarks.shapes import shape_tables
from benchmarks.tight_places import tight_tables

_DOCS = Path(__file__).parents[1] / "docs"
_HEADING = "## Results\n"


def main() -> None:
    """Run the parts and maps that the arguments choose."""
    results: Results = {}
    parts: dict[str, Callable[[list[str]], list[str]]] = {
        "search": lambda maps: search_tables(maps, results),
        "planning": planning_tables,
        "shapes": shape_tables,
        "tight": lambda _: tight_tables(),
        "room": room_tables,
        "changes": lambda maps: [*change_tables(), people_table(maps)],
        "fleets": fleet_tables,
        "deadlines": lambda _: deadline_tables(),
        "service": service_tables,
        "graphs": lambda _: graph_tables(),
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--maps", nargs="+", choices=MAPS, default=list(MAPS), metavar="MAP")
    parser.add_argument("--write", action="store_true", help="put the results in docs/")
    options = parser.parse_args()
    warm_up_fully()
    logging.disable()
    cv2.setNumThreads(1)
    tables = [text for name in options.parts for text in parts[name](options.maps)]
    if options.write:
        _write(tables)
        if results:
            save_chart(_DOCS / "images/benchmark.png", results)


def _write(tables: list[str]) -> None:
    """Put each table in the place of the one with its title, or else at the end."""
    page = _DOCS / "benchmarks.md"
    method, _, old = page.read_text().partition(_HEADING)
    sections = [f"###{text}".strip() for text in old.split("###")[1:]]
    by_title = {text.partition("\n")[0]: text for text in (*sections, *tables)}
    page.write_text(method + "".join([_HEADING, *(f"\n{text}\n" for text in by_title.values())]))


if __name__ == "__main__":
    main()
