"""Our settings, as far as Nav2's own parameter file gives them."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from astar_planner.errors import InvalidInputError
from astar_planner.service.parameter_files import ROBOT_SIZE, ParameterFile, Section
from astar_planner.service.parameters import SERVER_NAME, SERVER_PARAMETERS, check_names

_COSTMAP = "global_costmap"
_USUAL_PLANNER = "GridBased"
_PADDING = 0.01
_TOLERANCE_OF = {
    "NavfnPlanner": 0.5,
    "SmacPlanner2D": 0.125,
    "SmacPlannerHybrid": 0.25,
    "SmacPlannerLattice": 0.25,
}
_OUR_NAME_FOR = {
    "tolerance": "tolerance",
    "allow_unknown": "allow_unknown",
    "max_planning_time": "max_planning_time",
    "smooth_path": "smooth",
}
_REVERSES = {"DUBIN": False, "REEDS_SHEPP": True}
_LATTICE_MODELS = {"ackermann": "ackermann", "diff": "differential", "omni": "omni"}
_DEFAULT_LATTICE = {"motion_model": "ackermann", "turning_radius": 0.5}
_MOST_NAMES = 10_000
_MOST_LATTICE_BYTES = 1 << 26


class Nav2Settings(NamedTuple):
    """What Nav2's files say, under our names."""

    values: dict[str, Any]
    overridden: list[str]
    """Our names that Nav2's files give too."""
    unused: list[str]
    """The names in planner_server's section that mean nothing here."""
    has_costmap: bool

    def summary(self) -> str:
        """Return one line for the log."""
        taken = ", ".join(f"{name} {value}" for name, value in self.values.items())
        parts = [f"Taken from Nav2's parameters: {taken or 'nothing'}"]
        if self.overridden:
            parts.append(f"Overridden by ours: {', '.join(self.overridden)}")
        if self.unused:
            parts.append(f"With no counterpart here: {', '.join(self.unused)}")
        return ". ".join(parts)


def is_nav2s(file: ParameterFile) -> bool:
    """Whether a file sets up Nav2's global costmap or one of its planners."""
    planners = _named(SERVER_NAME, [file])
    names = {name.split(".")[0] for section in planners for name in section.values}
    return bool(_named(_COSTMAP, [file]) or names & {"planner_plugins", _USUAL_PLANNER})


def read_nav2_settings(
    files: Sequence[ParameterFile], namespace: str, ours: Collection[str]
) -> Nav2Settings:
    """Return what Nav2's files say for a namespace, except of the settings that are `ours`.

    Nav2's defaults fill in what its files leave out, but for the robot's size.

    Raises:
        InvalidInputError: A value is bad, or the robot's size is in doubt.
    """
    try:
        return _translated(files, namespace.rstrip("/"), set(ours))
    except InvalidInputError as error:
        paths = ", ".join(str(file.path) for file in files)
        raise InvalidInputError(f"{paths}: {error}") from None


def _translated(files: Sequence[ParameterFile], namespace: str, ours: set[str]) -> Nav2Settings:
    costmap = _values_of(_named(_COSTMAP, files), f"{namespace}/{_COSTMAP}/{_COSTMAP}")
    server = _values_of(_named(SERVER_NAME, files), f"{namespace}/{SERVER_NAME}")
    check_names({name.split(".")[0] for name in server}, SERVER_PARAMETERS, meant_for_us=())
    written_for_us = {name: server[name] for name in server if name in SERVER_PARAMETERS}
    unread = {name: server[name] for name in server if name not in SERVER_PARAMETERS}
    values = _from_costmap(costmap) | _from_planner(unread, ours | written_for_us.keys())
    values |= written_for_us
    if ours & ROBOT_SIZE:
        ours |= ROBOT_SIZE  # or their footprint would win over our radius
    elif not values.keys() & ROBOT_SIZE:
        raise InvalidInputError(
            f"the section {_COSTMAP}/{_COSTMAP} gives neither robot_radius nor footprint. Add one"
        )
    taken = {
        name: SERVER_PARAMETERS[name].check(name, value)
        for name, value in values.items()
        if name not in ours
    }
    return Nav2Settings(taken, sorted(values.keys() & ours), sorted(unread), bool(costmap))


def _named(node_name: str, files: Sequence[ParameterFile]) -> list[Section]:
    sections = (section for file in files for section in file.sections)
    return [section for section in sections if section.pattern.endswith(f"/{node_name}")]


def _values_of(sections: list[Section], full_name: str) -> dict[str, Any]:
    """Return one node's values by their dotted names. Its namespace counts only among several."""
    patterns = sorted({section.pattern for section in sections})
    if len(patterns) > 1:
        sections = [section for section in sections if section.matches(full_name)]
        if not sections:
            raise InvalidInputError(f"it is unclear which of {', '.join(patterns)} is {full_name}")
    return {name: value for section in sections for name, value in _dotted(section.values)}


def _dotted(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    entries = list(values.items())
    for name, value in entries:
        if len(entries) > _MOST_NAMES:
            raise InvalidInputError(f"a section has over {_MOST_NAMES:,} names")
        if isinstance(value, dict):
            entries += [(f"{name}.{key}", below) for key, below in value.items()]
        else:
            yield name, value


def _from_costmap(costmap: dict[str, Any]) -> dict[str, Any]:
    if not costmap:
        return {}
    values = {}
    if costmap.get("footprint", "") not in ("", "[]", []):
        values["footprint"] = costmap["footprint"]
    elif "robot_radius" in costmap:
        values["robot_radius"] = costmap["robot_radius"]
    values["footprint_padding"] = costmap.get("footprint_padding", _PADDING)
    for name, value in costmap.items():
        if name == "robot_base_frame" or name.endswith(".inflation_radius"):
            values[name.split(".")[-1]] = value
    return values


def _from_planner(unread: dict[str, Any], ours: Collection[str]) -> dict[str, Any]:
    """Return the settings of the planner that the stock trees ask for. Pops what it reads."""
    planners = unread.pop("planner_plugins", [_USUAL_PLANNER])
    if not (isinstance(planners, list) and planners and isinstance(planners[0], str)):
        raise InvalidInputError("planner_plugins must be a list of names")
    planner = _USUAL_PLANNER if _USUAL_PLANNER in planners else planners[0]

    def take(name: str, default: Any) -> Any:
        return unread.pop(f"{planner}.{name}", default)

    plugin = take("plugin", "NavfnPlanner")
    if not isinstance(plugin, str):
        raise InvalidInputError(f"{planner}.plugin must be text")
    kind = re.split("[/:]", plugin)[-1]
    values: dict[str, Any] = {"tolerance": _TOLERANCE_OF.get(kind, 0.0), "allow_unknown": True}
    for their_name, our_name in _OUR_NAME_FOR.items():
        if (value := take(their_name, None)) is not None:
            values[our_name] = value
    if kind == "SmacPlannerHybrid":
        curves = take("motion_model_for_search", "DUBIN")
        if not (isinstance(curves, str) and curves in _REVERSES):
            raise InvalidInputError("motion_model_for_search must be DUBIN or REEDS_SHEPP")
        values["motion_model"] = "ackermann"
        values["minimum_turning_radius"] = take("minimum_turning_radius", 0.4)
        values["allow_reverse"] = _REVERSES[curves]
    elif kind == "SmacPlannerLattice":
        if "motion_model" not in ours:
            values |= _from_lattice(take("lattice_filepath", None))
        values["allow_reverse"] = take("allow_reverse_expansion", default=False)
    return values


def _from_lattice(path: Any) -> dict[str, Any]:
    """Return the motion model that a file of Smac's motion primitives was made for."""
    try:
        metadata = _DEFAULT_LATTICE
        if path is not None:
            with Path(path).open("rb") as file:
                metadata = json.loads(file.read(_MOST_LATTICE_BYTES))["lattice_metadata"]
        model = _LATTICE_MODELS[str(metadata["motion_model"])]
        if model != "ackermann":
            return {"motion_model": model}
        return {"motion_model": model, "minimum_turning_radius": metadata["turning_radius"]}
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise InvalidInputError(
            f"lattice_filepath gives no motion model ({type(error).__name__}: {error}). "
            "Correct it, or set our motion_model"
        ) from None
