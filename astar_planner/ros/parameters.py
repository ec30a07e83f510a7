"""A node's ROS parameters, made from the one definition of each setting."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from astar_planner.config import SETTINGS, PlannerConfig, Setting
from astar_planner.core.zone import Zone
from astar_planner.errors import InvalidInputError
from astar_planner.maps.geojson import load_zones
from astar_planner.ros.arguments import RosArguments
from astar_planner.service.faults import log_fault, refusal_for
from astar_planner.service.nav2_settings import is_nav2s, read_nav2_settings
from astar_planner.service.parameter_files import Section, sections_for
from astar_planner.service.parameters import NODE_NAME, SERVER_NAME, SERVER_PARAMETERS, check_names


class Parameters:
    """Declares the parameters and follows their changes.

    Sections for astar_planner apply to all of our nodes in its namespace. What they and the node's
    own leave out is taken from Nav2's sections, if there are any.

    Args:
        prefers_costmap: Whether a section for Nav2's global costmap means that that is the map.

    Attributes:
        on_change: Is given each new configuration, and may refuse it with `InvalidInputError`.
        on_files: Is called once `zones` or `record_folder` may have changed.

    Raises:
        InvalidInputError: The node was started with a bad name, value or file.
    """

    def __init__(
        self,
        node: Node,
        settings: Mapping[str, Setting],
        arguments: RosArguments,
        *,
        prefers_costmap: bool = False,
    ) -> None:
        self.on_change: Callable[[PlannerConfig], None] = _refuse_changes
        self.on_files: Callable[[], None] = lambda: None
        self._log = node.get_logger()
        self._settings = settings
        given = _given_values(node, settings, arguments)
        if nav2s_files := [file for file in arguments.files if is_nav2s(file)]:
            nav2 = read_nav2_settings(nav2s_files, node.get_namespace(), given)
            self._log.info(nav2.summary())
            given |= nav2.values
            if prefers_costmap and nav2.has_costmap:
                given.setdefault("map_type", "costmap")
        self._values = {
            name: setting.check(name, given.get(name, setting.default))
            for name, setting in settings.items()
        }
        self.config = _config(self._values)
        self.zones = _zones(self._values)
        self.record_folder = _record_folder(self._values)
        for name, value in self._values.items():
            node.declare_parameter(name, value, _descriptor(settings[name]), ignore_override=True)
        node.add_on_set_parameters_callback(self._on_set)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def _on_set(self, changes: list[Parameter]) -> SetParametersResult:
        values = dict(self._values)
        try:
            for change in changes:
                if setting := self._settings.get(change.name):
                    values[change.name] = setting.check(change.name, change.value)
            config = _config(values)
            names = {change.name for change in changes}
            zones = _zones(values) if "zones" in names else self.zones
            folder = _record_folder(values) if "record_refusals" in names else self.record_folder
            self.on_change(config)
        except Exception as error:
            doing = "setting a parameter"
            if not isinstance(error, InvalidInputError):
                log_fault(self._log, doing, error)
            return SetParametersResult(successful=False, reason=refusal_for(error, doing).message)
        self._values = values
        self.config = config
        self.zones = zones
        self.record_folder = folder
        self.on_files()
        return SetParametersResult(successful=True)


def _refuse_changes(_: PlannerConfig) -> None:
    raise InvalidInputError("this node reads its parameters only when it starts")


def _given_values(
    node: Node, settings: Mapping[str, Setting], arguments: RosArguments
) -> dict[str, Any]:
    """Return what a node was started with, once it is clear that nothing has gone astray."""
    full_name = node.get_fully_qualified_name()
    planner_name = f"{node.get_namespace().rstrip('/')}/{NODE_NAME}"
    nav2s = [
        section
        for file in filter(is_nav2s, arguments.files)
        for section in file.sections
        if section.pattern.endswith(f"/{SERVER_NAME}")
    ]

    def applies(section: Section) -> bool:
        is_ours = section.matches(full_name) or section.matches(planner_name)
        return is_ours and not any(section is theirs for theirs in nav2s)

    sections = sections_for(full_name, arguments.files, applies, known_to_apply=is_nav2s)
    only_nav2s = _names_in(nav2s) - _names_in(sections) - arguments.names
    # rclpy has no public view of what was passed at start-up.
    given = {
        name: parameter.value
        for name, parameter in node._parameter_overrides.items()
        if name.split(".")[0] not in only_nav2s
    }
    own = [section for section in sections if section.matches(full_name)]
    named = arguments.names.union(*(section.values for section in own if not section.is_shared))
    if ignored := check_names(given, settings, meant_for_us=named):
        node.get_logger().warning(f"Ignoring unknown parameters: {', '.join(ignored)}")
    for section in sections:
        if not section.matches(full_name):
            meant_for_us = () if section.is_shared else section.values
            check_names(section.values, SERVER_PARAMETERS, meant_for_us=meant_for_us)
            for name in (section.values.keys() & settings.keys()) - named:
                given[name] = section.values[name]
        elif missed := sorted((section.values.keys() & settings.keys()) - given.keys()):
            raise InvalidInputError(
                f"this release of ROS did not apply {', '.join(missed)} from the section "
                f"{section.pattern}. Call it /** or {full_name}"
            )
    return given


def _names_in(sections: list[Section]) -> set[str]:
    return {name.split(".")[0] for section in sections for name in section.values}


def _config(values: dict[str, Any]) -> PlannerConfig:
    return PlannerConfig(**{name: values[name] for name in SETTINGS})


def _zones(values: dict[str, Any]) -> tuple[Zone, ...]:
    return tuple(load_zones(values["zones"])) if values.get("zones") else ()


def _record_folder(values: dict[str, Any]) -> Path | None:
    """A folder that cannot be written is only logged later, since the robot must still drive."""
    name = values.get("record_refusals")
    return Path(name).expanduser().absolute() if name else None


def _descriptor(setting: Setting) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(description=setting.description, read_only=setting.is_fixed)
    if isinstance(setting.default, float):
        descriptor.dynamic_typing = True  # so that 1 is as good as 1.0
        limits = FloatingPointRange(from_value=float(setting.least), to_value=float(setting.most))
        descriptor.floating_point_range = [limits]
    elif isinstance(setting.default, str):
        descriptor.additional_constraints = setting.valid_values
    elif setting.step:
        limits = IntegerRange(from_value=setting.least, to_value=setting.most, step=setting.step)
        descriptor.integer_range = [limits]
    return descriptor
