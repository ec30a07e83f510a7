import pytest

from astar_planner.errors import InvalidInputError
from astar_planner.service.parameter_files import Section
from astar_planner.service.parameters import PARAMETERS, check_names
from astar_planner.service.settings_file import read_parameter_file


@pytest.mark.parametrize(
    ("pattern", "node", "matches"),
    [
        ("/**", "/a/b/planner", True),
        ("/**/planner", "/planner", True),
        ("/*", "/planner", True),
        ("/*", "/a/planner", False),
        ("/*/planner", "/a/planner", True),
        ("/planner", "/a/planner", False),
        ("/a/**", "/b/planner", False),
    ],
)
def test_which_nodes_a_section_is_for(pattern, node, matches):
    assert Section(pattern, {}).matches(node) is matches


@pytest.mark.parametrize("name", ["robot_raduis", "robot-radius", "Footprint", "footprnt"])
def test_a_slip_is_refused_even_in_a_shared_section(name):
    with pytest.raises(InvalidInputError, match="the nearest is"):
        check_names([name], PARAMETERS, meant_for_us=())


def test_nav2s_names_are_not_taken_for_slips():
    names = [
        "base_frame_id",
        "footprint_topic",
        "inflation_layer.inflation_radius",
        "map_topic",
        "robot_model_type",
        "transform_timeout",
        "xy_goal_tolerance",
    ]
    assert check_names(names, PARAMETERS, meant_for_us=()) == names


def test_sections_of_one_name_all_count(tmp_path):
    file = tmp_path / "twice.yaml"
    file.write_text(
        "/**: {ros__parameters: {robot_radius: 0.6}}\n/**: {ros__parameters: {smooth: false}}\n"
    )
    assert read_parameter_file(file) == {"robot_radius": 0.6, "smooth": False}
