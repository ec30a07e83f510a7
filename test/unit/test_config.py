import math
import re
from pathlib import Path

import pytest
import yaml
from scenes import room

from astar_planner import Planner, PlannerConfig
from astar_planner.service.parameters import PARAMETERS

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("connectivity", 6),
        ("heuristic_weight", -1),
        ("robot_radius", math.nan),
        ("robot_radius", "0.2"),
        ("robot_radius", True),
        ("inflation_radius", math.inf),
        ("occupied_threshold", 64.5),
        ("smooth", "false"),
        ("path_spacing", 0),
        ("max_planning_time", 0),
    ],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be .*, not {value!r}"):
        PlannerConfig(**{name: value})


def test_an_integer_serves_as_a_real():
    assert repr(PlannerConfig(robot_radius=1).robot_radius) == "1.0"


def test_a_radius_of_too_many_cells_is_refused():
    with pytest.raises(ValueError, match=r"inflation_radius, 700 m, .* 1000 cells"):
        Planner(room(1, 1), PlannerConfig(inflation_radius=700))


def test_the_parameter_file_has_every_default():
    (node,) = yaml.safe_load((ROOT / "config/planner.yaml").read_text()).values()
    assert node["ros__parameters"] == {name: s.default for name, s in PARAMETERS.items()}


def test_the_reference_has_every_parameter():
    text = (ROOT / "docs/parameters.md").read_text()
    assert re.findall(r"^\| `(\w+)` \| (.*) \| (.*) \| (.*) \|$", text, re.MULTILINE) == [
        (name, str(s.default).lower() or '""', s.valid_values, s.description)
        for name, s in PARAMETERS.items()
    ]
