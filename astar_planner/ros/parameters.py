"""A node's ROS parameters, made from the one definition of each setting."""

from collections.abc import Callable, Mapping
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
from astar_planner.errors import InvalidInputError
from astar_planner.ros.arguments import RosArguments
from astar_planner.service.faults import log_fault, refusal_for
from astar_planner.service.parameter_files import Section, sections_for
from astar_planner.service.parameters import check_names


class Parameters:
    """Declares the parameters and follows their changes.

    Args:
        apply: Is given each new configuration, and may refuse it with `InvalidInputError`.
        same_robot_as: The full name of another node, whose sections describe the robot too.

    Raises:
        InvalidInputError: The node was started with a bad name, value or file.
    """

    def __init__(
        self,
        node: Node,
        settings: Mapping[str, Setting],
        arguments: RosArguments,
        apply: Callable[[PlannerConfig], None],
        *,
        same_robot_as: str = "",
    ) -> None:
        self._log = node.get_logger()
        self._settings = settings
        self._apply = apply
        given = _given_values(node, settings, arguments, same_robot_as)
        self._values = {
            name: setting.check(name, given.get(name, setting.default))
            for name, setting in settings.items()
        }
        self.config = _config(self._values)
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
            self._apply(config)
        except Exception as error:
            doing = "setting a parameter"
            if not isinstance(error, InvalidInputError):
                log_fault(self._log, doing, error)
            return SetParametersResult(successful=False, reason=refusal_for(error, doing).message)
        self._values = values
        self.config = config
        return SetParametersResult(successful=True)


def _given_values(
    node: Node, settings: Mapping[str, Setting], arguments: RosArguments, same_robot_as: str
) -> dict[str, Any]:
    """Return what a node was started with, once it is clear that nothing has gone astray."""
    full_name = node.get_fully_qualified_name()

    def applies(section: Section) -> bool:
        return section.matches(full_name) or section.matches(same_robot_as or full_name)

    # rclpy has no public view of what was passed at start-up.
    given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
    sections = sections_for(full_name, arguments.files, applies)
    own = [section for section in sections if section.matches(full_name)]
    named = arguments.names.union(*(section.values for section in own if not section.is_shared))
    if ignored := check_names(given, settings, meant_for_us=named):
        node.get_logger().warning(f"Ignoring unknown parameters: {', '.join(ignored)}")
    for section in sections:
        if not section.matches(full_name):
            for name in (section.values.keys() & SETTINGS.keys()) - named:
                given[name] = section.values[name]
        elif missed := sorted((section.values.keys() & settings.keys()) - given.keys()):
            raise InvalidInputError(
                f"this release of ROS did not apply {', '.join(missed)} from the section "
                f"{section.pattern}. Call it /** or {full_name}"
            )
    return given


def _config(values: dict[str, Any]) -> PlannerConfig:
    return PlannerConfig(**{name: values[name] for name in SETTINGS})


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
