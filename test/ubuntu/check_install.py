"""The README's colcon steps and the scripts they install. `make test-ubuntu` runs this in each set.

Its name keeps it out of `make test`.
"""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distributions
from pathlib import Path

import pytest
from catkin_pkg.package import parse_package
from PIL import Image

ROOT = Path(__file__).parents[2]
IS_24_04 = sys.version_info >= (3, 12)
NOT_INHERITED = ("PYTHON", "PYTEST_", "NUMBA_", "COLCON_", "_ROS_WHEELS", "PIP_BREAK")
SOURCE = "src/astar_planner"
SCRIPTS = "install/astar_planner/lib/astar_planner"


def plan_on(map_file=f"{SOURCE}/maps/office.yaml"):
    return f"{SCRIPTS}/astar_planner plan {map_file} --start 1.2 1.2 0 --goal 14.6 8.8 0"


def readme_step(words):
    lines = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    (step,) = (line for line in lines if words in line)
    return step


class Workspace:
    """A colcon workspace and a home folder, in which only this set's Python is known."""

    def __init__(self, folder):
        self.folder = folder
        unwanted = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build")
        shutil.copytree(ROOT, folder / SOURCE, ignore=unwanted)
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)
        }
        self.environment["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        self.environment["PYTHONUSERBASE"] = str(folder / ".local")

    def attempt(self, command):
        if (self.folder / "install").exists():
            command = f"source install/setup.bash && {command}"
        options = {"cwd": self.folder, "env": self.environment, "text": True}
        return subprocess.run(["bash", "-c", command], capture_output=True, **options)

    def run(self, command):
        result = self.attempt(command)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def frames_of(self, name):
        with Image.open(self.folder / name) as image:
            return image.n_frames


@pytest.fixture(scope="module", autouse=True)
def _ubuntus_rule_for_pip():
    """24.04's pip installs nothing, even for one user, unless told to break system packages."""
    marker = Path(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED")
    if IS_24_04:
        marker.write_text("[externally-managed]\n")
    yield
    marker.unlink(missing_ok=True)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    workspace.run(readme_step("pip install --user"))
    workspace.run(readme_step("colcon build"))
    return workspace


def test_rosdep_is_asked_for_numba_just_where_ubuntu_has_it():
    for distribution in ("jazzy", "kilted") if IS_24_04 else ("humble",):
        package = parse_package(ROOT)
        package.evaluate_conditions({"ROS_DISTRO": distribution})
        keys = {key.name for key in package.exec_depends if key.evaluated_condition}
        assert ("python3-numba" in keys) != IS_24_04
        assert {"python3-pip", "nav2_bringup", "rviz2"} <= keys


def test_pip_adds_numba_where_it_is_missing_and_hides_no_system_library(workspace):
    folders = [str(path) for path in workspace.folder.glob(".local/lib/*/site-packages")]
    added = {found.metadata["Name"] for found in distributions(path=folders)}
    assert added == ({"llvmlite", "numba"} if IS_24_04 else set())


@pytest.mark.parametrize("robot", ["burger", "cart"])
def test_a_round_and_a_polygon_plan_with_pictures(workspace, robot):
    preset = f"install/astar_planner/share/astar_planner/config/{robot}.yaml"
    files = f"--output {robot}.json --picture {robot}.png"
    workspace.run(f"{plan_on()} --params-file {preset} {files}")
    poses = json.loads((workspace.folder / f"{robot}.json").read_text())["poses"]
    assert poses[0] + poses[-1] == pytest.approx([1.2, 1.2, 0, 14.6, 8.8, 0])
    assert workspace.frames_of(f"{robot}.png") == 1


def test_an_ascii_map_gives_the_same_plan_from_the_cache(workspace):
    with Image.open(ROOT / "maps/office.pgm") as image:
        values = " ".join(map(str, [*image.size, 255, *image.tobytes()]))
    (workspace.folder / "office.pgm").write_text(f"P2\n{values}\n")
    shutil.copy(ROOT / "maps/office.yaml", workspace.folder)
    length = workspace.run(plan_on()).splitlines()[0]
    result = workspace.attempt(plan_on("office.yaml"))
    assert (result.stdout.splitlines()[:1], result.stderr) == ([length], "")


def test_zones_the_matrix_and_a_replay(workspace):
    maps = f"{SOURCE}/maps"
    zones = f"--zones {maps}/office_zones.geojson"
    workspace.run(f"{plan_on()} {zones} --picture zones.png")
    assert workspace.frames_of("zones.png") == 1
    command = f"{SCRIPTS}/astar_planner matrix {maps}/office.yaml {maps}/office_stations.csv"
    table = workspace.run(f"{command} {zones}").splitlines()
    assert [row.split(",")[n] for n, row in enumerate(table[1:], 1)] == ["0.000"] * 5
    replay = workspace.attempt(f"{SCRIPTS}/astar_planner replay {SOURCE}/examples/refusal")
    assert "narrows to 1.00 m" in replay.stderr


def test_the_animation_of_searches(workspace):
    workspace.run(f"{SCRIPTS}/astar_planner trace gap --animation gap.gif")
    assert workspace.frames_of("gap.gif") > 1


def test_the_node_answers_get_plan(workspace):
    output = workspace.run(f"python3 {SOURCE}/test/ubuntu/ask_node.py {SCRIPTS}/planner_node")
    assert output == "[[1.2, 1.2], [14.6, 8.8]] 0\n"


def test_the_demo_and_its_animation(workspace):
    assert "Reached 1 of 1" in workspace.run(f"{SCRIPTS}/astar_planner demo --goals 1")
    assert workspace.frames_of("demo.gif") > 1


def test_the_cache_and_the_map_reader_pass_their_own_tests(workspace):
    command = f"PYTHONPATH={SOURCE}/test:$PYTHONPATH python3 -m pytest --basetemp scratch"
    tests = f"{SOURCE}/test/integration/test_cache.py {SOURCE}/test/unit/test_maps.py"
    assert " passed" in workspace.run(f"{command} {tests}")


def test_a_build_with_links(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.run("colcon build --symlink-install")
    assert "A*" in workspace.run(f"{SCRIPTS}/astar_planner trace")


@pytest.mark.skipif(not IS_24_04, reason="22.04 has numba, and no rule against pip")
def test_the_line_for_a_missing_numba_cures_it(tmp_path):
    workspace = Workspace(tmp_path)
    workspace.run(readme_step("colcon build"))
    (line,) = workspace.attempt(plan_on()).stderr.splitlines()
    assert "externally-managed" in workspace.attempt("python3 -m pip install --user numba").stderr
    workspace.run(line.split("run: ")[1].split(" ; ")[0])
    workspace.run("python3 -c 'from astar_planner import Planner'")
