"""Fresh processes: imports, the compiler's cache, the demo and the launch file."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from astar_planner.simulation.sandbox import NODE_COMMAND, stay_on_loopback

ROOT = Path(__file__).parents[2]


def python(code, **options):
    return subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True, **options
    )


def test_importing_the_package_loads_neither_ros_nor_numba():
    loaded = python("import sys, astar_planner; print(*sys.modules)").stdout.split()
    assert not {"rclpy", "numba"} & set(loaded)


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("raise ModuleNotFoundError('No module named numba')", "No module named numba"),
        ("raise AttributeError('coverage.types has\\nno Tracer')", "coverage.types has no Tracer"),
    ],
)
def test_a_missing_or_broken_numba_gets_one_line_with_the_readmes_remedy(tmp_path, source, named):
    (tmp_path / "numba.py").write_text(source)
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r})\n"
    code += "sys.argv[1:] = 'plan maps/office.yaml --start 1.2 1.2 --goal 6 5'.split()\n"
    code += "from astar_planner.cli.main import main; main()"
    with pytest.raises(subprocess.CalledProcessError) as failure:
        python(code, cwd=ROOT)
    (line,) = failure.value.stderr.splitlines()
    readme = (ROOT / "README.md").read_text(encoding="utf-8").splitlines()
    (remedy,) = (step for step in readme if "pip install --user" in step)
    assert line.startswith("astar_planner: numba cannot be imported")
    assert named in line
    assert remedy in line


def test_other_peoples_generated_kernels_still_compile():
    code = """
from astar_planner import Planner
import numba
scope = {}
exec("def double(x): return 2 * x", scope)
scope["double"].__module__ = None  # as in a jitclass
print(numba.njit(scope["double"])(2))
"""
    assert python(code).stdout == "4\n"


def test_a_read_only_install_caches_its_kernels_and_notices_a_changed_callee(tmp_path):
    package = tmp_path / "astar_planner"
    shutil.copytree(ROOT / "astar_planner", package, ignore=shutil.ignore_patterns("__pycache__"))
    for marker in package.rglob("__init__.py"):
        marker.with_name("__pycache__").touch()  # a file in the way stops even root from writing
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}

    def run():
        code = "from astar_planner import GridSearch\n"
        code += "print(GridSearch([[1, 1], [1, 1]]).find((0, 0), (1, 1)).cost)"
        result = python(code, cwd=tmp_path, env=environment)
        return round(float(result.stdout), 2), result.stderr.count("Compiling")

    assert [run(), run()] == [(1.41, 1), (1.41, 0)]
    moves = package / "search/grid/moves.py"
    moves.write_text(moves.read_text() + "STEP_LENGTH *= 10\n")
    assert run() == (14.14, 1)


def test_nothing_is_compiled_after_the_warm_up():
    code = """
import numpy as np
import sys
sys.path.append("test")
from astar_planner import *
from astar_planner.planners.warm_up import warm_up_fully, warm_up_rules
from scenes import cluttered
warm_up_fully()
warm_up_rules()
kernels = [f for name, m in list(sys.modules.items()) if name.startswith("astar_planner")
           for f in vars(m).values() if hasattr(f, "nopython_signatures")]
before = sum(len(f.signatures) for f in kernels)
rng = np.random.default_rng(0)
for trial in range(60):
    grid = cluttered(rng)
    planner = Planner(grid, PlannerConfig(
        robot_radius=grid.resolution * (trial % 6), smooth=trial % 2 == 0, tolerance=trial % 3,
        connectivity=4 if trial % 5 == 0 else 8, heuristic_weight=trial % 4,
        allow_unknown=trial % 7 == 0, allow_reverse=trial % 8 == 1,
        motion_model="ackermann" if trial % 10 == 1 else "omni",
        footprint=np.array([(3, 0), (-2, 2), (-2, -2)] * (trial % 4 == 3)) * grid.resolution))
    if trial % 9 < 2:
        corners = [grid.to_metres(*cell) for cell in ((2, 2), (18, 3), (9, 17))]
        planner.set_zones([Zone(corners, direction=trial % 6)])
    if trial % 2:
        planner.prepare()
    for ends in rng.random((10, 2, 2)) * grid.occupancy.shape[::-1]:
        try:
            plan = planner.plan(*(grid.to_metres(*end) for end in ends))
            planner.patch(trial % 20, 3, [[0, 100]])
            planner.is_blocked(planner.replan(plan, plan.poses[1]))
        except PlanningError as error:
            error.message
print(before, sum(len(f.signatures) for f in kernels))
"""
    before, after = map(int, python(code, cwd=ROOT).stdout.split())
    assert after == before > 10


def test_ctrl_c_while_compiling_is_quiet(tmp_path):
    stay_on_loopback()
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    with subprocess.Popen(NODE_COMMAND, stderr=subprocess.PIPE, env=environment) as node:
        notice = node.stderr.readline()
        node.send_signal(signal.SIGINT)
        assert b"Compiling" in notice
        assert node.stderr.read() == b""
        assert node.wait(30) == 0
