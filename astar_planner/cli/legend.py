"""The legend under a picture."""

from typing import Any

from matplotlib.figure import Figure

_INCHES_AN_ENTRY = 2.0
_INCHES_A_ROW = 0.24


def add_legend(figure: Figure) -> None:
    """List each label of a figure's axes once, in a strip that is added under them."""
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        own, labels = axes.get_legend_handles_labels()
        handles = dict(zip(labels, own, strict=True)) | handles
    width, height = figure.get_size_inches()
    columns = max(int(width / _INCHES_AN_ENTRY), 1)
    # Only from matplotlib 3.7 on does the layout make room for a figure's own legend.
    strip = figure.supxlabel(" ", fontsize=72 * _INCHES_A_ROW * (-(-len(handles) // columns) + 0.5))
    figure.set_size_inches(width, height + float(strip.get_fontsize()) / 72)
    figure.legend(
        handles.values(),
        handles.keys(),
        loc="lower center",
        ncol=columns,
        frameon=False,
        fontsize=9,
    )
