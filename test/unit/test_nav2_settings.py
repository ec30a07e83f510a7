import json

import pytest
from nav2_files import CART, PLANNERS, nav2_file

from astar_planner.errors import InvalidInputError
from astar_planner.service.nav2_settings import read_nav2_settings
from astar_planner.service.parameter_files import read_sections
from astar_planner.service.settings_file import read_parameter_file

LATTICE = "nav2_smac_planner::SmacPlannerLattice"
HYBRID = "nav2_smac_planner::SmacPlannerHybrid"


@pytest.fixture
def read(tmp_path):
    def read(text, **flags):
        (tmp_path / "nav2.yaml").write_text(text)
        return read_parameter_file(tmp_path / "nav2.yaml", flags)

    return read


@pytest.mark.parametrize("namespace", ["", "robot1"])
@pytest.mark.parametrize("name", PLANNERS)
def test_each_planners_settings(read, name, namespace):
    section, expected = PLANNERS[name]
    robot = {"robot_radius": 0.22, "footprint_padding": 0.01}
    assert read(nav2_file(planner=section, namespace=namespace)) == robot | expected


@pytest.mark.parametrize(
    ("robot", "expected"),
    [
        ({"footprint": CART, "robot_radius": 0.1}, {"footprint": CART}),
        ({"footprint": "[]", "robot_radius": 1}, {"robot_radius": 1.0}),
    ],
)
def test_a_footprint_wins_unless_it_is_empty(read, robot, expected):
    settings = read(nav2_file(robot))
    assert {name: settings[name] for name in robot if name in settings} == expected


def test_the_padding_and_the_inflation_come_from_the_costmap(read):
    robot = {"robot_radius": 0.3, "footprint_padding": 0.05, "halo": {"inflation_radius": 1.1}}
    settings = read(nav2_file(robot))
    assert (settings["footprint_padding"], settings["inflation_radius"]) == (0.05, 1.1)


@pytest.mark.parametrize(("theirs", "ours"), [("diff", "differential"), ("omni", "omni")])
def test_a_lattice_file_gives_the_motion_model(read, tmp_path, theirs, ours):
    file = tmp_path / "lattice.json"
    file.write_text(json.dumps({"lattice_metadata": {"motion_model": theirs}}))
    planner = {"plugin": LATTICE, "lattice_filepath": str(file)}
    assert read(nav2_file(planner=planner))["motion_model"] == ours


def test_our_motion_model_spares_a_missing_lattice_file(read):
    planner = {"plugin": LATTICE, "lattice_filepath": "absent.json"}
    assert read(nav2_file(planner=planner), motion_model="omni")["motion_model"] == "omni"


def test_our_radius_overrides_their_footprint(read):
    text = nav2_file({"footprint": CART}) + "astar_planner: {ros__parameters: {robot_radius: 0.6}}"
    settings = read(text)
    assert (settings["robot_radius"], settings.get("footprint")) == (0.6, None)


def test_our_names_may_stand_in_planner_servers_section(read):
    assert read(nav2_file(tolerance=0.7))["tolerance"] == 0.7


def test_dotted_names_and_a_planner_of_another_name(read):
    server = {"planner_plugins": ["Car"], "Car.plugin": HYBRID, "Car.minimum_turning_radius": 2}
    assert read(nav2_file(**server))["minimum_turning_radius"] == 2


def test_one_line_says_what_was_taken_overridden_and_left(read, caplog):
    read(nav2_file(expected_planner_frequency=20.0), tolerance=0.1)
    assert caplog.messages == [
        "Taken from Nav2's parameters: robot_radius 0.22, footprint_padding 0.01, "
        "allow_unknown True. Overridden by ours: tolerance. "
        "With no counterpart here: GridBased.use_astar, expected_planner_frequency"
    ]


def test_the_namespace_chooses_among_robots(tmp_path):
    file = tmp_path / "fleet.yaml"
    file.write_text(nav2_file(namespace="a") + nav2_file({"robot_radius": 0.6}, namespace="b"))
    assert read_nav2_settings([read_sections(file)], "/b", ()).values["robot_radius"] == 0.6


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (nav2_file({"robot_raduis": 0.6}), "neither robot_radius nor footprint"),
        ("planner_server: {ros__parameters: {planner_plugins: [A]}}", "neither robot_radius"),
        (nav2_file({"footprint": "[[1, 1], [2", "robot_radius": 0.2}), "footprint must be"),
        (nav2_file({"robot_radius": "wide"}), "robot_radius must be"),
        (nav2_file(cost_wieght=3.0), "the nearest is cost_weight"),
        (nav2_file(planner_plugins="GridBased"), "planner_plugins must be"),
        (nav2_file(planner={"plugin": HYBRID, "motion_model_for_search": "MOORE"}), "DUBIN or"),
        (nav2_file(planner={"plugin": LATTICE, "lattice_filepath": "absent"}), "lattice_filepath"),
        (nav2_file(namespace="a") + nav2_file(namespace="b"), "unclear which of"),
        ("global_costmap: {ros__parameters: {a: &a {b: *a}}}", "over 10,000 names"),
    ],
    ids=lambda value: "" if "ros__parameters" in value else value,
)
def test_a_file_that_leaves_the_robot_in_doubt_is_refused(read, text, named):
    with pytest.raises(InvalidInputError, match=f"nav2.yaml.*{named}"):
        read(text)
