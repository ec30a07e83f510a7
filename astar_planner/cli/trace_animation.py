"""An animation of several searches of one small grid, side by side."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from astar_planner.cli.puzzles import Place, Puzzle
from astar_planner.search.graph.tracing import Step

_PANEL = 182
_MARGIN = 10
_CAPTION = 32
_SWATCH = 12
_LEGEND_ENTRY = 110
_MOST_FRAMES = 80
_WALL = "#21262e"
_REMOVED = "#b9d6f5"
_WAITING = "#fccc8c"
_PATH = "#0b62c4"


def save_trace_animation(
    file: Path, puzzle: Puzzle, traces: Mapping[str, Sequence[Step[Place]]]
) -> None:
    """Save a GIF: removed cells are blue, the frontier is orange, and the line is the best way."""
    side = max(_PANEL // len(puzzle.rows[0]), 6)
    width = max(side * len(puzzle.rows[0]), _PANEL) + _MARGIN
    height = side * len(puzzle.rows)
    size = width * len(traces) + _MARGIN, _CAPTION + height + 2 * _MARGIN + _SWATCH
    counts = np.linspace(1, max(map(len, traces.values())), _MOST_FRAMES)
    frames = []
    for count in np.unique(counts.astype(int)):
        frames.append(Image.new("RGB", size, "white"))
        pen = ImageDraw.Draw(frames[-1])
        for index, (name, steps) in enumerate(traces.items()):
            left = _MARGIN + index * width
            shown = steps[:count]
            pen.text((left, 2), f"{name}\n{shown[-1].expanded} expanded", "black", spacing=1)
            _draw_panel(pen, left, side, puzzle, shown)
        _draw_legend(pen, top=_CAPTION + height + _MARGIN)
    durations = [200] * (len(frames) - 1) + [3000]
    frames[0].save(file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0)


def _draw_legend(pen: ImageDraw.ImageDraw, top: int) -> None:
    entries = {"Removed": _REMOVED, "Frontier": _WAITING, "Wall": _WALL, "Best way yet": _PATH}
    for index, (label, colour) in enumerate(entries.items()):
        left = _MARGIN + index * _LEGEND_ENTRY
        pen.rectangle((left, top, left + _SWATCH, top + _SWATCH), colour)
        pen.text((left + _SWATCH + 5, top), label, "black")


def _draw_panel(
    pen: ImageDraw.ImageDraw, left: int, side: int, puzzle: Puzzle, steps: Sequence[Step[Place]]
) -> None:
    colours = {step.node: _REMOVED for step in steps}
    colours |= {place: _WAITING for place, *_ in steps[-1].frontier}
    for y, row in enumerate(puzzle.rows):
        for x, cell in enumerate(row):
            u = left + x * side
            v = _CAPTION + y * side
            fill = _WALL if cell == "#" else colours.get((y, x), "white")
            pen.rectangle((u, v, u + side, v + side), fill, "#cccccc")
            if cell not in ".#" and side >= 12:
                pen.text((u + 3, v + 1), cell, "black")
    way = [(left + (x + 0.5) * side, _CAPTION + (y + 0.5) * side) for y, x in steps[-1].path]
    pen.line(way, _PATH, 3)
