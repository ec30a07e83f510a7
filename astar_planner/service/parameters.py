"""The nodes' parameters, and what becomes of a name that is not one of them."""

import difflib
from collections.abc import Collection, Iterable

from astar_planner.config import SETTINGS, Setting
from astar_planner.errors import InvalidInputError

NODE_NAME = "astar_planner"
SERVER_NAME = "planner_server"
PARAMETERS = {
    **SETTINGS,
    "zones": Setting("", "A GeoJSON file of zones. Setting it again reads the file again"),
    "record_refusals": Setting("", "A folder in which to save each refusal, for a replay"),
    "transform_tolerance": Setting(0.5, "Greatest age of the robot's pose, in seconds"),
    "robot_base_frame": Setting("base_link", "The robot's frame in TF"),
    "serve_actions": Setting(
        default=False, description="Whether to serve Nav2's planning actions", is_fixed=True
    ),
}
SERVER_PARAMETERS = {
    **PARAMETERS,
    "serve_actions": PARAMETERS["serve_actions"]._replace(
        default=True, description="Has no effect: planner_server always serves the actions"
    ),
    "bond_heartbeat_period": Setting(
        0.1, "Seconds between beats to Nav2's lifecycle manager; 0 for none", is_fixed=True
    ),
}

_OF_EVERY_NODE = {"use_sim_time", "start_type_description_service", "qos_overrides"}
# By difflib's measure. A slip of one or two letters is above this, and Nav2's own names are below.
_MISSPELLING = 0.85


def check_names(
    given: Iterable[str], known: Collection[str], *, meant_for_us: Collection[str]
) -> list[str]:
    """Return the unknown names that may be another node's, and so are to be ignored.

    Raises:
        InvalidInputError: An unknown name is `meant_for_us`, or looks like a slip for a known one.
    """
    ignored = []
    for name in sorted(given):
        group = name.split(".")[0]
        if name in known or group in _OF_EVERY_NODE:
            continue
        spelling = name.lower().replace("-", "_")
        cutoff = 0.0 if name in meant_for_us or group in meant_for_us else _MISSPELLING
        if nearest := difflib.get_close_matches(spelling, [*known, "use_sim_time"], 1, cutoff):
            raise InvalidInputError(f"there is no parameter {name!r}; the nearest is {nearest[0]}")
        ignored.append(name)
    return ignored
