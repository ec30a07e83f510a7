"""An animation of a drive."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, ImageDraw

from astar_planner.cli.inputs import Inputs
from astar_planner.cli.legend import add_legend
from astar_planner.cli.picture import draw_map
from astar_planner.config import PlannerConfig
from astar_planner.core.zone import Zone
from astar_planner.robot.outlines import outlines
from astar_planner.simulation.tour import Moment

_MOST_FRAMES = 200
_FRAME_MILLISECONDS = 60
_PATH = "#0b62c4"
_TRAIL = "#9cc3ee"
_ROBOT = "#1c9a4b"
# Pillow 9.0 lacks the enums that name these.
_FAST_OCTREE: Any = 2
_NO_DITHER: Any = 0


def save_animation(
    file: Path, moments: Sequence[Moment], config: PlannerConfig, zones: Sequence[Zone] = ()
) -> None:
    """Save a GIF of the robot, its path and its trail."""
    trail = np.array([moment.pose[:2] for moment in moments])
    frames = []
    shown = None
    for index in np.unique(np.linspace(0, len(moments) - 1, _MOST_FRAMES).astype(int)):
        pose, path, grid = moments[index]
        if grid is not shown:
            left, bottom, right, top = grid.extent
            figure = Figure(
                figsize=(8, min(8, 0.5 + 7.3 * (top - bottom) / (right - left))),
                constrained_layout=True,
            )
            axes = figure.subplots()
            canvas = FigureCanvasAgg(figure)
            shown = grid
            draw_map(axes, Inputs(grid, config, list(zones), mask=None).planner())
            axes.plot([], [], "o", color=_ROBOT, label="Robot")
            axes.plot([], [], color=_PATH, linewidth=2, label="Path")
            axes.plot([], [], color=_TRAIL, label="Driven")
            add_legend(figure)
            canvas.draw()  # type: ignore[no-untyped-call]
            background = Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
        frame = background.copy()
        pen = ImageDraw.Draw(frame)
        passed, ahead, body = (
            (axes.transData.transform(points) * (1, -1) + (0, frame.height)).ravel().tolist()
            for points in (trail[: index + 1], path[:, :2], outlines(config, pose[None])[0])
        )
        pen.line(passed, _TRAIL, 2)
        if ahead:
            pen.line(ahead, _PATH, 3)
            pen.regular_polygon((ahead[-2], ahead[-1], 7), 4, 45, _PATH)
        pen.polygon(body, _ROBOT)
        frames.append(frame)
    # One palette for all frames keeps the file small, since only what moves is stored.
    palette = frames[-1].quantize(64, _FAST_OCTREE)
    first, *later = (frame.quantize(palette=palette, dither=_NO_DITHER) for frame in frames)
    first.save(file, save_all=True, append_images=later, duration=_FRAME_MILLISECONDS, loop=0)
