"""Damaged input gives a result or a one-line `ValueError`, and never anything else."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from astar_planner import PlannerConfig, load_map
from astar_planner.cli.puzzles import read_puzzle
from astar_planner.service.settings_file import read_parameter_file

ROOT = Path(__file__).parents[2]
PIECES = [
    b"",
    *b'[ ] { } : , - \n " & *a # 0 -1 1e999 nan !!x ~ \xff \x00 99999999999999999999'.split(b" "),
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 4), st.sampled_from(PIECES)), min_size=1, max_size=4
)
READERS = {
    "a.yaml": ((ROOT / "maps/office.yaml").read_bytes(), load_map),
    "office.pgm": (
        b"P2\n# c\n3 2\n255\n0 205 254\n9 8 7\n",
        lambda f: load_map(f.with_name("office.yaml")),
    ),
    "a.map": (b"type octile\nheight 2\nwidth 3\nmap\n.@T\n...\n", load_map),
    "grid.txt": (b"S.2\n.#G\n", lambda file: read_puzzle(str(file))),
    "p.yaml": (
        b"/**:\n  ros__parameters:\n    robot_radius: 0.2\n"
        b"    footprint: '[[1,1],[-1,1],[0,-1]]'\n",
        lambda file: PlannerConfig(**read_parameter_file(file)),
    ),
    "footprint": (
        b"[[0.5, 0.2], [-0.5, 0.2], [0, -0.3]]",
        lambda f: PlannerConfig(footprint=f.read_text("latin-1")),
    ),
}


@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("name", READERS)
def test_damaged_files(tmp_path, name):
    shutil.copytree(ROOT / "maps", tmp_path, dirs_exist_ok=True)
    (clean, read), file, messages = READERS[name], tmp_path / name, []

    @settings(derandomize=True, deadline=None, max_examples=500, database=None)
    @given(EDITS)
    def read_damaged(edits):
        data = clean
        for share, removed, piece in edits:
            index = int(share * len(data))
            data = data[:index] + piece + data[index + removed :]
        file.write_bytes(data)
        try:
            read(file)
        except ValueError as error:
            messages.append(str(error))

    read_damaged()
    assert len(messages) > 100
    assert all(message and "\n" not in message for message in messages)
