"""PGM images. Ubuntu 22.04's Pillow cannot read the ASCII kind, and ignores the value of white."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.grid_map import check_size

_ASCII = b"P2"
_BINARY = b"P5"
_COMMENT = rb"#[^\r\n]*[\r\n]"
_NUMBER = rb"(?:\s|%b)+(\d{1,10})" % _COMMENT
_HEADER = re.compile(rb"P[25]%b(?:\s|%b)" % (3 * _NUMBER, _COMMENT))


def is_pgm(file: Path) -> bool:
    """Whether the file begins as a PGM image does, whatever its name."""
    with file.open("rb") as stream:
        return stream.read(2) in (_ASCII, _BINARY)


def read_pgm(file: Path) -> NDArray[np.uint8]:
    """Return the grey levels from 0 to 255, top row first."""
    contents = file.read_bytes()
    header = _HEADER.match(contents)
    if not header:
        raise ValueError("a PGM image begins with P2 or P5, its width, its height and its white")
    width, height, white = map(int, header.groups())
    check_size("it", (height, width))
    if not 0 < white < 1 << 16:
        raise ValueError(f"its white must be from 1 to 65535, not {white}")
    if contents.startswith(_ASCII):
        values = _ascii_values(contents[header.end() :])
    else:
        kind = np.dtype(np.uint8 if white < 256 else ">u2")
        present = (len(contents) - header.end()) // kind.itemsize
        values = np.frombuffer(contents, kind, present, header.end())
    if len(values) < width * height:
        raise ValueError(f"it is cut off after {len(values):,} of its {width * height:,} pixels")
    values = values[: width * height].reshape(height, width)
    if values.max() > white:
        raise ValueError(f"it has a pixel of {values.max()}, above its white of {white}")
    if white == 255:
        return values.astype(np.uint8, copy=False)
    grey_of = np.rint(np.linspace(0, 255, white + 1)).astype(np.uint8)
    return np.asarray(grey_of[values])


def _ascii_values(text: bytes) -> NDArray[np.integer]:
    text = re.sub(_COMMENT, b" ", text + b"\n").strip()
    if stray := re.search(rb"[^\d\s]\S{0,9}|\d{10}", text):
        raise ValueError(f"its pixels must be whole numbers, but it has {stray[0]!r}")
    return np.fromstring(text, np.int32, sep=" ")
