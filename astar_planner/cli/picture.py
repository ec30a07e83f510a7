"""Pictures of maps and paths."""

import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.transforms import Affine2D

from astar_planner.cli.legend import add_legend
from astar_planner.collision.obstacles import INSCRIBED
from astar_planner.config import PlannerConfig
from astar_planner.core.grid_map import OCCUPIED, UNKNOWN, GridMap
from astar_planner.core.units import Floats
from astar_planner.core.zone import Zone
from astar_planner.errors import PlanningError
from astar_planner.plan import Plan
from astar_planner.planner import Planner
from astar_planner.planners.diagnosis.wording import caveats_of
from astar_planner.robot.outlines import cusps, outlines, spread_out, with_spins_filled_in

_FLOOR = (1.0, 1.0, 1.0)
_DEAREST = (0.99, 0.80, 0.55)
_NO_ROOM = (0.96, 0.62, 0.45)
_UNKNOWN = (0.75, 0.77, 0.78)
_OBSTACLE = (0.13, 0.15, 0.18)
_EXPLORED = (150, 214, 170)
_TROUBLE = "#c4160b"
_PATH = "#0b62c4"
_ONE_WAY = "#6a2fb5"
_DEAR_ZONE = "#9a5b00"
_SWEPT = "#b9d6f5"


def draw_map(axes: Axes, planner: Planner, explored: bool = False) -> None:
    """Draw the map and its inflation, in metres, and if asked the last search's cells."""
    grid = planner.grid
    costmap = planner.costmap()
    nearness = np.sqrt(np.linspace(0, 1, INSCRIBED))[:, None]
    graded = _FLOOR + nearness * np.subtract(_DEAREST, _FLOOR)
    # The last colour is also number -1, the value of an unknown cell.
    colours = (255 * np.vstack([graded, _NO_ROOM, _OBSTACLE, _UNKNOWN])).astype(np.uint8)[costmap]
    if explored:
        colours[planner.explored()] = _EXPLORED
    for label, colour, is_shown in (
        ("Obstacle", _OBSTACLE, (costmap == OCCUPIED).any()),
        ("Unknown", _UNKNOWN, (costmap == UNKNOWN).any()),
        ("Too near for the centre", _NO_ROOM, (costmap == INSCRIBED).any()),
        ("Costs more", _DEAREST, ((costmap > 0) & (costmap < INSCRIBED)).any()),
        ("Searched", np.divide(_EXPLORED, 255), explored),
    ):
        if is_shown:
            axes.plot([], [], "s", color=colour, markersize=10, label=label)
    x, y, yaw = grid.origin
    placement = Affine2D().scale(grid.resolution).rotate(yaw).translate(x, y)
    rows, columns = costmap.shape
    axes.imshow(
        colours, origin="lower", extent=(0, columns, 0, rows), transform=placement + axes.transData
    )
    left, bottom, right, top = grid.extent
    axes.set(xlim=(left, right), ylim=(bottom, top), xlabel="x (m)", ylabel="y (m)")
    for zone in planner.zones:
        _draw_zone(axes, zone)


def _draw_zone(axes: Axes, zone: Zone) -> None:
    kind, colour = ("Costly zone", _DEAR_ZONE) if zone.direction is None else ("One-way", _ONE_WAY)
    if zone.keepout:
        kind, colour = "Keepout", _TROUBLE
    for ring in (zone.corners, *zone.holes):
        hatch = "//" if zone.keepout and not zone.holes else None
        axes.add_patch(
            Polygon(ring, fill=False, edgecolor=colour, linewidth=1.5, hatch=hatch, label=kind)
        )
    for tail, head in zone.arrows():
        axes.annotate("", head, tail, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 2})
    plate = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1.5}
    plain = zone.label.replace("$", r"\$")  # or matplotlib would read it as a formula
    axes.annotate(
        plain,
        zone.label_place,
        (0, 9),
        textcoords="offset points",
        ha="center",
        color=colour,
        fontsize=9,
        bbox=plate,
    )


def draw_path(axes: Axes, poses: Floats) -> None:
    """Draw (N, 3) poses as a line, with marks at the start and the goal."""
    axes.plot(poses[:, 0], poses[:, 1], color=_PATH, linewidth=2, label="Path")
    _draw_ends(axes, poses[0].tolist(), poses[-1].tolist())


def _draw_ends(axes: Axes, start: Sequence[float], goal: Sequence[float]) -> None:
    axes.plot(*start[:2], "o", color=_PATH, markersize=9, label="Start")
    axes.plot(*goal[:2], "*", color=_PATH, markersize=15, label="Goal")


def draw_footprints(axes: Axes, poses: Floats, config: PlannerConfig) -> None:
    """Shade the area that the robot sweeps, outline it now and then, and ring its cusps."""
    axes.add_collection(
        PolyCollection(
            list(outlines(config, with_spins_filled_in(poses))), color=_SWEPT, linewidth=0.5
        )
    )
    shown = list(outlines(config, poses[spread_out(poses, config)]))
    axes.add_collection(PolyCollection(shown, facecolor="none", edgecolor=_PATH, linewidth=0.7))
    axes.plot([], [], "s", color=_SWEPT, mec=_PATH, markersize=10, label="Swept by the robot")
    if len(turns := poses[cusps(poses), :2]):
        ring: dict[str, Any] = {"color": _TROUBLE, "fillstyle": "none", "markersize": 9}
        axes.plot(*turns.T, "o", label="Changes direction", **ring)


def _height_for(grid: GridMap) -> float:
    left, bottom, right, top = grid.extent
    return min(1.2 + 9.2 * (top - bottom) / (right - left), 9.0)


def _take_in(axes: Axes, ends: Sequence[Sequence[float]]) -> None:
    """Widen the view to any ends that are off the map."""
    for axis, (low, high), set_limits in (
        (0, axes.get_xlim(), axes.set_xlim),
        (1, axes.get_ylim(), axes.set_ylim),
    ):
        least, most = (f(min(max(end[axis], -1e9), 1e9) for end in ends) for f in (min, max))
        margin = 0.05 * (max(high, most) - min(low, least))
        set_limits(low if least >= low else least - margin, high if most <= high else most + margin)


def save_outcome(
    file: Path, planner: Planner, ends: Sequence[Sequence[float]], outcome: Plan | PlanningError
) -> None:
    """Save the map with a plan on it, or with the two ends and the place of a refusal."""
    figure = Figure(figsize=(10, _height_for(planner.grid)), constrained_layout=True)
    axes = figure.subplots()
    draw_map(axes, planner, explored=True)
    if isinstance(outcome, Plan):
        draw_footprints(axes, outcome.poses, planner.config)
        draw_path(axes, outcome.poses)
        title = "; ".join([f"A path of {outcome.length:.2f} m", *caveats_of(outcome)])
        if outcome.goal_offset:
            axes.plot(*ends[-1][:2], "*", color=_TROUBLE, markersize=15, label="Goal as asked")
    else:
        _draw_ends(axes, ends[0], ends[-1])
        if outcome.place:
            axes.plot(
                *outcome.place,
                "o",
                color=_TROUBLE,
                fillstyle="none",
                markersize=16,
                mew=3,
                label="The trouble",
            )
        title = textwrap.fill(str(outcome), 100).replace("$", r"\$")
    for x, y, *_ in ends[1:-1]:
        axes.plot(x, y, "D", color=_PATH, label="Waypoint")
    _take_in(axes, ends)
    add_legend(figure)
    axes.set_title(title, loc="left", fontsize=11)
    figure.savefig(file, dpi=110, bbox_inches="tight")
