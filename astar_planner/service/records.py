"""A refusal on disk: a folder with all that is needed to ask again.

Users keep these folders, so every later release must read each format that was ever written.
"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml

from astar_planner.config import PlannerConfig, checked
from astar_planner.core.checks import finite_numbers
from astar_planner.core.grid_map import GridMap
from astar_planner.core.units import MapEnd
from astar_planner.core.zone import Zone
from astar_planner.errors import InvalidInputError, PlanningError
from astar_planner.maps.geojson import write_zones
from astar_planner.maps.map_server import write_map_server
from astar_planner.maps.yaml_file import read_yaml
from astar_planner.planners.arguments import checked_end

FORMAT = 1
REQUEST_FILE = "request.yaml"
MAP_FILE = "map.yaml"
MASK_FILE = "keepout.yaml"
ZONES_FILE = "zones.geojson"
SETTINGS_FILE = "params.yaml"


@dataclass(frozen=True, kw_only=True)
class RecordedRequest:
    """What was asked, in the map's frame, and the answer."""

    time: str
    frame: str
    start: MapEnd
    goals: list[MapEnd]
    tolerance: float
    code: str
    cause: str | None
    place: MapEnd | None
    message: str


@dataclass(frozen=True)
class Record:
    """A refused request, and all that it was planned on."""

    request: RecordedRequest
    grid: GridMap
    mask: GridMap | None
    zones: tuple[Zone, ...]
    config: PlannerConfig


def refusal_fields(error: PlanningError) -> dict[str, Any]:
    """Return a `RecordedRequest`'s fields for a refusal."""
    return {
        "code": str(error.code),
        "cause": error.cause and str(error.cause),
        "place": error.place and tuple(map(float, error.place)),
        "message": error.message,
    }


def write_record(folder: Path, record: Record) -> None:
    """Fill an empty folder."""
    write_map_server(folder / MAP_FILE, record.grid)
    if record.mask:
        write_map_server(folder / MASK_FILE, record.mask)
    if record.zones:
        write_zones(folder / ZONES_FILE, record.zones)
    settings = {"/**/astar_planner": {"ros__parameters": asdict(record.config)}}
    request = {"format": FORMAT, **asdict(record.request)}
    for name, contents, style in ((SETTINGS_FILE, settings, False), (REQUEST_FILE, request, None)):
        text = yaml.safe_dump(contents, sort_keys=False, default_flow_style=style)
        (folder / name).write_text(text, encoding="utf-8")


def read_request(folder: Path) -> RecordedRequest:
    """Return a record's request, or raise `ValueError` that names the file and the fault."""
    file = folder / REQUEST_FILE
    try:
        return _request_of(read_yaml(file, yaml.SafeLoader, "a recorded request"))
    except OSError as error:
        hint = "Give one of the folders that record_refusals has made"
        raise InvalidInputError(f"{file}: {error.strerror}. {hint}") from error
    except ValueError as error:
        raise InvalidInputError(f"{file}: {error}") from error


def _request_of(keys: Any) -> RecordedRequest:
    if not isinstance(keys, dict) or "format" not in keys:
        raise ValueError("this is not a recorded request: it has no format")
    if keys["format"] != FORMAT:
        raise ValueError(
            f"format {keys['format']!r:.20} needs a newer release; this reads {FORMAT}"
        )
    goals = keys.get("goals")
    if not isinstance(goals, list) or not goals:
        raise ValueError("goals must be a list of poses")
    place = keys.get("place")
    return RecordedRequest(
        time=str(keys.get("time")),
        frame=str(keys.get("frame")),
        start=checked_end("start", keys.get("start", ())),
        goals=[checked_end("each goal", goal) for goal in goals],
        tolerance=checked("tolerance", keys.get("tolerance")),
        code=str(keys.get("code")),
        cause=keys.get("cause"),
        place=place and finite_numbers("place", place, (2,), "[x, y]"),
        message=str(keys.get("message")),
    )
