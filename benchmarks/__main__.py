"""Run the benchmarks and print their tables."""

import argparse
import logging
from pathlib import Path

import cv2

from astar_planner.planners.warm_up import warm_up_fully
from benchmarks.changes import change_tables
from benchmarks.chart import save_chart
from benchmarks.deadlines import deadline_tables
from benchmarks.maps import MAPS
from benchmarks.planning import planning_tables
from benchmarks.room_to_spare import room_tables
from benchmarks.search import Results, search_tables
from benchmarks.service import service_tables
from benchmarks.shapes import shape_tables
from benchmarks.tight_places import tight_tables

_PARTS = ("search", "planning", "shapes", "tight", "room", "changes", "deadlines", "service")
_DOCS = Path(__file__).parents[1] / "docs"
_HEADING = "## Results\n"


def main() -> None:
    """Run the parts and maps that the arguments choose."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--maps", nargs="+", choices=MAPS, default=list(MAPS), metavar="MAP")
    parser.add_argument("--write", action="store_true", help="put the results in docs/")
    options = parser.parse_args()
    warm_up_fully()
    logging.disable()
    cv2.setNumThreads(1)
    results: Results = {}
    tables = search_tables(options.maps, results) if "search" in options.parts else []
    tables += planning_tables(options.maps) if "planning" in options.parts else []
    tables += shape_tables(options.maps) if "shapes" in options.parts else []
    tables += tight_tables() if "tight" in options.parts else []
    tables += room_tables(options.maps) if "room" in options.parts else []
    tables += change_tables(options.maps) if "changes" in options.parts else []
    tables += deadline_tables() if "deadlines" in options.parts else []
    tables += service_tables(options.maps) if "service" in options.parts else []
    if options.write:
        page = _DOCS / "benchmarks.md"
        method = page.read_text().partition(_HEADING)[0]
        page.write_text(
            method + "\n".join([_HEADING, *(f"{text}\n" for text in tables)])[:-1] + "\n"
        )
        if results:
            save_chart(_DOCS / "images/benchmark.png", results)


if __name__ == "__main__":
    main()
