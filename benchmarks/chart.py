"""The chart of search times."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

from benchmarks.search import Results, speed_up

_STYLES = {
    "prepared": ("astar_planner, prepared", "o", "#0b62c4"),
    "unprepared": ("astar_planner", "o", "#8db9ea"),
    "w9": ("w9-pathfinding", "s", "#d9541e"),
    "tcod": ("tcod", "^", "#9a9a9a"),
    "pyastar2d": ("pyastar2d", "v", "#c4c4c4"),
}


def save_chart(file: Path, results: Results) -> None:
    """Draw each planner's mean time on each map that the peers also ran."""
    raced = {name: found for name, found in results.items() if "w9" in found}
    figure = Figure(figsize=(9, 1.2 + 0.32 * len(raced)), constrained_layout=True)
    axes, rows = figure.subplots(), np.arange(len(raced))
    for planner, (label, marker, colour) in _STYLES.items():
        means = [found[planner].milliseconds.mean() for found in raced.values()]
        axes.plot(means, rows, marker, color=colour, label=label, zorder=3 if marker in "os" else 2)
    axes.set(xscale="log", xlabel="mean milliseconds a query; less is better")
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.set_yticks(rows, list(raced))
    ratios = axes.secondary_yaxis("right")
    ratios.set_yticks(rows, [f"{speed_up(found, 'prepared'):.0f}x w9" for found in raced.values()])
    axes.invert_yaxis()
    axes.grid(color="#e8e8e8")
    figure.legend(loc="outside upper center", ncol=len(_STYLES), frameon=False, columnspacing=1)
    figure.savefig(file, dpi=100)
