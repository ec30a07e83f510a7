"""The demo: ask the real node for a path across an office, and for one that cannot be had."""

import sys
from collections.abc import Sequence
from pathlib import Path

from diagnostic_msgs.msg import DiagnosticArray

from astar_planner.cli.picture import save_picture
from astar_planner.grid import Floats
from astar_planner.maps.office import office
from astar_planner.planner import Planner
from astar_planner.ros.messages import poses_from
from astar_planner.ros.sandbox import Client, planner_sandbox

_START, _GOAL, _BEHIND_A_NARROW_DOOR = (1.2, 1.2, 0.0), (14.6, 8.8, 0.0), (9.0, 8.0, 0.0)


def run_demo(picture: Path) -> None:
    """Print both answers and draw the path. Exits with an error if there is no path."""
    grid = office()
    print("Starting the planner node, on loopback only.", flush=True)
    with planner_sandbox(["--log-level", "error"]) as client:
        client.publish_first_map(grid)
        print(f"Published an office: {grid}")
        reports = client.listen(DiagnosticArray, "/diagnostics")
        poses, summary = _ask(client, reports, _GOAL)
        _ask(client, reports, _BEHIND_A_NARROW_DOOR)
    if not len(poses):
        sys.exit(summary)
    save_picture(picture, Planner(grid), poses, summary)
    print(f"Saved {picture}")


def _ask(
    client: Client, reports: list[DiagnosticArray], goal: Sequence[float]
) -> tuple[Floats, str]:
    path = client.plan(_START, goal)
    client.wait(lambda: reports and reports[-1].header == path.header)
    status = reports[-1].status[0]
    summary = status.message
    if path.poses:
        seconds = next(float(pair.value) for pair in status.values if pair.key == "time")
        summary += f" in {len(path.poses)} poses, planned in {seconds * 1e3:.1f} ms"
    print(f"get_plan from {_START[:2]} to {goal[:2]}\n  {summary}")
    return poses_from(path), summary
