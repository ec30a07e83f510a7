"""Named places from a CSV file, as spreadsheets save it."""

import csv
import io
import math
import re
from pathlib import Path

from astar_planner.core.units import MapPoint
from astar_planner.errors import InvalidInputError

_LARGEST_FILE = 16 << 20
_NAME_COLUMNS = "name", "station", "id", "label"
_IN_METRES = re.compile(r"[\s_]*[(\[]?(m|metres|meters)[)\]]?$")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

_Row = tuple[int, list[str]]


def read_stations(file: Path) -> dict[str, MapPoint]:
    """Return each name's (x, y) in metres, from the columns name, x and y. Others are ignored.

    Raises:
        ValueError: The file is missing or malformed. The message names it and the line.
    """
    try:
        with file.expanduser().open(encoding="utf-8-sig", newline="") as stream:
            text = stream.read(_LARGEST_FILE + 1)
        if len(text) > _LARGEST_FILE:
            raise ValueError(f"this is over {_LARGEST_FILE >> 20} MiB, too large for stations")
        return _stations_in(text)
    except OSError as error:
        raise InvalidInputError(f"{file}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InvalidInputError(f'{file}: this is not UTF-8; save it as "CSV UTF-8"') from error
    except (ValueError, csv.Error) as error:
        raise InvalidInputError(f"{file}: {error}") from error


def _stations_in(text: str) -> dict[str, MapPoint]:
    for delimiter in ",;\t|":
        reader = csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True
        )
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        for index, (line, row) in enumerate(rows):  # a title may stand above the header
            header = [_column_name(cell) for cell in row]
            if {"x", "y"} <= set(header):
                return _stations_under((line, header), rows[index + 1 :], delimiter)
    raise ValueError("there is no header with the columns name, x and y")


def _column_name(cell: str) -> str:
    name = cell.lower().lstrip("# ")
    return _IN_METRES.sub("", name) if name[:1] in ("x", "y") else name


def _stations_under(header: _Row, rows: list[_Row], delimiter: str) -> dict[str, MapPoint]:
    line, names = header
    name_column = next((name for name in _NAME_COLUMNS if name in names), "name")
    for name in (name_column, "x", "y"):
        if names.count(name) != 1:
            raise ValueError(f"line {line}: the header must have one column called {name}")
    stations: dict[str, MapPoint] = {}
    for line, row in rows:
        if not any(row) or [_column_name(cell) for cell in row] == names:
            continue
        if any(row[len(names) :]):
            raise ValueError(f"line {line}: there are more values than columns; quote any commas")
        cells = dict(zip(names, row, strict=False))
        name = cells.get(name_column, "")
        if not name or name in stations:
            raise ValueError(f"line {line}: each station needs a name of its own, not {name!r:.60}")
        x, y = (_metres(line, axis, cells.get(axis, ""), delimiter) for axis in "xy")
        stations[name] = x, y
    if not stations:
        raise ValueError("there are no stations under the header")
    return stations


def _metres(line: int, axis: str, cell: str, delimiter: str) -> float:
    if delimiter != ";" and _MAYBE_THOUSANDS.fullmatch(cell):
        raise ValueError(f"line {line}: {axis} {cell!r} is ambiguous; write it with no comma")
    try:
        value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f"line {line}: {axis} must be a number of metres, not {cell!r:.60}")
    return value
