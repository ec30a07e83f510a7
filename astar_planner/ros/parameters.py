"""The node's ROS parameters, made from the one definition of each setting."""

from collections.abc import Callable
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


class Parameters:
    """Declares the parameters and follows their changes.

    `apply` is given each new configuration, and may refuse it with `ValueError`.

    Raises:
        ValueError: The node was started with a bad value.
    """

    def __init__(
        self, node: Node, settings: dict[str, Setting], apply: Callable[[PlannerConfig], None]
    ) -> None:
        self._settings, self._apply = settings, apply
        # rclpy has no public view of what was passed at start-up.
        given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
        self._values = {
            name: setting.check(name, given.get(name, setting.default))
            for name, setting in self._settings.items()
        }
        self.config = _config(self._values)
        for name, value in self._values.items():
            node.declare_parameter(
                name, value, _descriptor(self._settings[name]), ignore_override=True
            )
        if unknown := sorted(name for name in given if not node.has_parameter(name)):
            node.get_logger().warning(f"Ignoring unknown parameters: {', '.join(unknown)}")
        node.add_on_set_parameters_callback(self._on_set)

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def _on_set(self, changes: list[Parameter]) -> SetParametersResult:
        values = dict(self._values)
        try:
            for change in changes:
                if setting := self._settings.get(change.name):
                    values[change.name] = setting.check(change.name, change.value)
            self._apply(config := _config(values))
        except ValueError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._values, self.config = values, config
        return SetParametersResult(successful=True)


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
