"""Clocks, memory and tables."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np


def milliseconds(work: Callable[..., Any], *arguments: Any) -> float:
    """Time one call."""
    began = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - began) * 1e3


def each(work: Callable[..., Any], calls: Iterable[Sequence[Any]]) -> np.ndarray:
    """Time one call for each set of arguments, in milliseconds."""
    return np.array([milliseconds(work, *arguments) for arguments in calls])


def median_of(repeats: int, work: Callable[..., Any], *arguments: Any) -> float:
    """Return the median milliseconds of a repeated call."""
    return float(np.median(each(work, [arguments] * repeats)))


def geometric_mean(ratios: Sequence[float]) -> float:
    """Return the mean that suits ratios."""
    return float(np.exp(np.mean(np.log(ratios))))


def in_fresh_process(work: Callable[..., Any], *arguments: Any) -> Any:
    """Return the result of a call that has a process, and so its memory, to itself."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def watch_memory() -> Callable[[], float]:
    """Return a function that gives the most bytes that were resident beyond today's. Linux only."""

    def peak() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    Path("/proc/self/clear_refs").write_text("5")
    baseline = peak()
    return lambda: peak() - baseline


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Print a section of Markdown as its rows arrive, and return it."""
    lines = [f"### {title}", "", _row(header), "|" + "---|" * len(header)]
    print("", *lines, sep="\n", flush=True)
    for row in rows:
        lines.append(_row(row))
        print(lines[-1], flush=True)
    return "\n".join(lines)


def figure(value: float) -> str:
    """Write a number to three significant digits, or as a whole one if it is larger."""
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def _row(cells: Sequence[Any]) -> str:
    return "| " + " | ".join(figure(c) if isinstance(c, float) else str(c) for c in cells) + " |"
