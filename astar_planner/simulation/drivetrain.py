"""Wheels and steering that take time to do as they are told. Metres, radians and seconds."""

import math
from typing import NamedTuple

from astar_planner.config import PlannerConfig

SPEED = 0.5
TURN_RATE = 1.5
ACCELERATION = 1.0
TURN_ACCELERATION = 3.0
LOCK_TO_LOCK_SECONDS = 1.5
# A car is planned for with a radius a little over its true limit, to leave it some steering.
_STEERING_RESERVE = 1.1


class Velocity(NamedTuple):
    """How the robot moves, or is told to, in its own frame."""

    forward: float = 0.0
    left: float = 0.0
    """Only an omni robot has any."""
    turn_rate: float = 0.0
    """A car's follows from its speed and its steering."""
    steering: float = 0.0
    """Of a car only: the curvature that its wheels are set to, positive to the left."""

    @property
    def speed(self) -> float:
        """Of the robot's origin."""
        return math.hypot(self.forward, self.left)

    @property
    def is_at_rest(self) -> bool:
        """Whether the body is still, whatever the steering does."""
        return not (self.forward or self.left or self.turn_rate)


def steering_lock(config: PlannerConfig) -> float:
    """Return a car's greatest curvature."""
    return _STEERING_RESERVE / config.minimum_turning_radius


def steering_rate(config: PlannerConfig) -> float:
    """Return the most that a car's curvature changes in a second."""
    return 2 * steering_lock(config) / LOCK_TO_LOCK_SECONDS


def clamped(value: float, limit: float) -> float:
    """Return the nearest value from -limit to limit."""
    return max(-limit, min(value, limit))


def responded(config: PlannerConfig, now: Velocity, command: Velocity, seconds: float) -> Velocity:
    """Return the velocity nearest to a command that the robot can reach in a short time."""
    slides = config.motion_model == "omni"
    wanted = _shortened(command.forward, command.left if slides else 0.0, SPEED)
    change = _shortened(wanted[0] - now.forward, wanted[1] - now.left, ACCELERATION * seconds)
    forward = now.forward + change[0]
    left = now.left + change[1]
    if config.motion_model == "ackermann":
        to_steer = clamped(command.steering, steering_lock(config)) - now.steering
        steering = now.steering + clamped(to_steer, steering_rate(config) * seconds)
        return Velocity(forward, turn_rate=forward * steering, steering=steering)
    to_turn = clamped(command.turn_rate, TURN_RATE) - now.turn_rate
    return Velocity(forward, left, now.turn_rate + clamped(to_turn, TURN_ACCELERATION * seconds))


def _shortened(x: float, y: float, limit: float) -> tuple[float, float]:
    length = math.hypot(x, y)
    return (x, y) if length <= limit else (x * limit / length, y * limit / length)
