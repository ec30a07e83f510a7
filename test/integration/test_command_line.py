"""`plan` and `trace`, and the examples in the documentation."""

import json
import re
import resource
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from nav2_files import nav2_file
from oracles import distance_to, obstacle_shape
from PIL import Image

from astar_planner import astar_steps, check_heuristic, load_map
from astar_planner.cli.main import main
from astar_planner.maps.office import office

ROOT = Path(__file__).parents[2]
TRIP = "plan maps/office.yaml --start 1.2 1.2 --goal"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    for folder in ("maps", "config", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)

    def command(line):
        monkeypatch.setattr(sys, "argv", ["astar_planner", *shlex.split(line)])
        main()
        return [" ".join(text.split()) for text in capsys.readouterr().out.splitlines()]

    return command


def has_colour(file, colour):
    with Image.open(file) as picture:
        return (np.asarray(picture.convert("RGB")) == colour).all(axis=2).any()


def test_plan_prints_writes_and_draws(run):
    lines = run(f"{TRIP} 14.6 8.8 -1e-1 --output a.json --picture a.png")
    run(f"{TRIP} 14.6 8.8 -.1 --output a.CSV")
    saved, table = (
        json.loads(Path("a.json").read_text()),
        np.loadtxt("a.CSV", delimiter=",", skiprows=1),
    )
    assert table == pytest.approx(np.array(saved["poses"]), abs=1e-9)
    assert saved["poses"][-1] == [14.6, 8.8, -0.1]
    assert lines[0] == f"length {saved['length']:.2f} m, in {len(table)} poses"
    gap = distance_to(obstacle_shape(office()), table) - 0.22
    assert lines[2].startswith(f"clearance {gap:.2f} m")
    assert has_colour("a.png", (11, 98, 196))
    assert load_map("maps/office.yaml").same_as(office())


def test_a_refusal_is_explained_and_drawn(run):
    with pytest.raises(
        SystemExit, match=r"narrows to 0.30 m at \(9.15, 5.83\); the robot needs 0.44 m"
    ):
        run(f"{TRIP} 9 8 --picture a.png --output a.csv")
    assert has_colour("a.png", (196, 22, 11))
    assert not Path("a.csv").exists()


def test_plan_obeys_and_draws_zones_from_a_flag_or_a_parameter_file(run):
    Path("p.yaml").write_text("/**:\n  ros__parameters: {zones: maps/office_zones.geojson}\n")
    plain = run(f"{TRIP} 14.6 5")
    zoned = run(f"{TRIP} 14.6 5 --zones maps/office_zones.geojson --picture a.png")
    assert float(zoned[0].split()[1]) > float(plain[0].split()[1]) + 3
    assert run(f"{TRIP} 14.6 5 --params-file p.yaml")[:2] == zoned[:2]
    assert has_colour("a.png", (106, 47, 181))


def test_plan_takes_a_keepout_mask(run):
    Image.new("L", (1, 1)).save("mask.png")
    Path("mask.yaml").write_text(
        "{image: mask.png, resolution: 1, origin: [14, 4.5, 0], negate: 0, "
        "occupied_thresh: 0.65, free_thresh: 0.196}"
    )
    with pytest.raises(SystemExit, match="would overlap the keepout mask"):
        run(f"{TRIP} 14.6 5 --keepout mask.yaml")


def test_matrix_writes_each_pairs_cost_and_keeps_names_as_text(run):
    Path("to.csv").write_text('name,x,y\n=1+1,6,5\n"Shut, in",9,8\n')
    run("matrix maps/office.yaml maps/office_stations.csv --to to.csv --output t.csv")
    header, first, *others = Path("t.csv").read_text().splitlines()
    assert header == """cost,'=1+1,"Shut, in\""""
    name, cost, no_route = first.split(",")
    assert (name, no_route, len(others)) == ("Charger", "inf", 4)
    assert run(f"{TRIP} 6 5")[1] == f"cost {float(cost):.1f}, optimal"


def test_a_goal_off_the_map_is_in_the_picture(run):
    with pytest.raises(SystemExit, match="GOAL_OUTSIDE_MAP"):
        run(f"{TRIP} 30 5 --picture a.png")
    with Image.open("a.png") as picture:
        pixels = np.asarray(picture.convert("RGB"))
    ring = (pixels[: len(pixels) * 2 // 3] == (196, 22, 11)).all(axis=2)  # above the legend
    assert np.nonzero(ring)[1].mean() > 0.85 * pixels.shape[1]


def test_a_tiny_move_of_the_goal_is_not_called_nothing(run):
    assert run(f"{TRIP} 0.718 2 --tolerance 1")[-1] == "The goal was moved by less than 0.01 m."


def test_a_radius_beside_a_footprint_gets_a_warning(run, caplog):
    footprint = "--footprint '[[0.2, 0], [-0.2, 0.1], [-0.2, -0.1]]'"
    run(f"{TRIP} 2 1 {footprint}")
    assert "robot_radius" not in caplog.text
    run(f"{TRIP} 2 1 {footprint} --robot-radius 0.345")
    assert "robot_radius (0.345 m) is not used" in caplog.text


def test_flags_win_over_the_nodes_section_and_that_over_the_wildcard(run):
    Path("p.yaml").write_text(
        "robot:\n  astar_planner:\n    ros__parameters: {robot_radius: 3e-1, use_sim_time: true}\n"
        "/**:\n  ros__parameters: {robot_radius: 0.1, footprint_padding: 0.01}\n"
        "other:\n  ros__parameters: {footprint_padding: 5}\n"
    )
    with pytest.raises(SystemExit, match=r"needs 0\.62 m"):
        run(f"{TRIP} 9 8 --params-file p.yaml")
    assert "optimal" in run(f"{TRIP} 9 8 --params-file p.yaml --robot-radius 0.1 --no-smooth")[1]


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (f"{TRIP} 9", "goal must be"),
        (f"{TRIP} 2 1 --connectivity 6", "connectivity must be 4 or 8"),
        (f"{TRIP} 2 1 --output a.txt", "--output"),
        (f"{TRIP} 2 1 --params-file maps/office.yaml", "ros__parameters"),
        (f"{TRIP} 2 1 --params-file absent.yaml", "absent.yaml"),
        ("plan maps/office.pgm --start 1 1 --goal 2 1", "office.pgm: this is an image"),
        ("trace --animation a.png", "must end in .gif"),
        ("trace nowhere", "nowhere is neither"),
        ("trace --step 12", "from 1 to 11"),
    ],
)
def test_bad_input_gets_one_line(run, line, named):
    with pytest.raises(SystemExit, match=f"^astar_planner: .*{named}.*$"):
        run(line)


def test_help_has_examples_and_loads_no_numba():
    code = "import atexit, sys; atexit.register(lambda: print('numba' in sys.modules))\n"
    code += "from astar_planner.cli.main import main; main()"
    text = subprocess.check_output([sys.executable, "-c", code, "plan", "--help"], text=True)
    assert "examples:" in text
    assert "--robot-radius" in text
    assert text.split()[-1] == "False"


def test_a_huge_image_is_refused_within_a_gigabyte(run):
    Path("maps/office.pgm").write_bytes(b"P5 90000 90000 255 " + bytes(10))
    result = subprocess.run(
        [
            sys.executable,
            "-c",
            "from astar_planner.cli.main import main; main()",
            *f"{TRIP} 2 1".replace("maps", str(Path("maps").resolve())).split(),
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "office.pgm" in line
    assert "160,000,000" in line


def test_trace_reproduces_the_costly_shortcut(run):
    lines = run("trace --step 4 --animation a.gif")
    assert [line.rsplit(maxsplit=2)[0] for line in lines[7:12]] == [
        "Dijkstra 8 8 33",
        "A* 8 8 10",
        "Weighted A* (2) 11 6 6",
        "Greedy best-first 11 6 6",
        "Breadth-first 11 6 26",
    ]
    assert lines[13].endswith("(0,2) (0,1) (1,1) (2,1) (3,1) (4,1) (5,1) (6,1) (6,2)")
    assert lines[15].endswith("4 removals, 4 expansions, 11 discovered")
    assert lines[17:] == [
        "(1,1) 2 6 8",
        "(0,3) 1 7 8",
        "(3,2) 6 3 9",
        "(1,3) 3 6 9",
        "(2,1) 5 5 10",
        "(2,3) 5 5 10",
        "(0,0) 2 8 10",
    ]
    with Image.open("a.gif") as animation:
        assert animation.n_frames == 34


@pytest.mark.parametrize(
    ("grid", "row"),
    [
        ("open", "A* 6 6 6 7"),
        ("gap", "A* 10 10"),
        ("walled", "A* - - 15 15"),
        ("same", "A* 0 0 0 1 1"),
    ],
)
def test_trace_of_the_companions(run, grid, row):
    assert run(f"trace {grid}")[8].startswith(row)


def test_trace_reads_a_grid_as_people_type_it(run):
    Path("grid.txt").write_bytes(b"\xef\xbb\xbfs 9 g \r\n\r\n. . .\r\n")
    assert run("trace grid.txt")[5].startswith("A* 4 4")


def test_an_inconsistent_edge_is_named():
    edges = {"S": [("A", 1), ("B", 2)], "A": [("C", 1)], "B": [("C", 1)], "C": [("G", 10)], "G": []}
    estimates = dict.fromkeys(edges, 0)
    check_heuristic("S", edges.get, estimates.get)
    estimates |= {"A": 11, "B": 5}
    with pytest.raises(
        ValueError, match="edge 'A' to 'C': it falls from 11 to 0, but the edge costs 1"
    ):
        check_heuristic("S", edges.get, estimates.get)
    assert [step.node for step in astar_steps("S", "G", edges.get, estimates.get)] == list("SBCACG")


def test_the_examples_in_the_documentation_run(run):
    text = "\n".join(page.read_text() for page in PAGES)
    commands = re.findall(
        r"^astar_planner ((?:plan|trace|matrix|replay|warm-up) .*)$", text, re.MULTILINE
    )
    programs = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert min(len(commands), len(programs)) >= 5
    commands = [
        command if "# refused" in command else command.split(" # ")[0] for command in commands
    ]
    for command in commands:
        if command.endswith("# refused"):
            with pytest.raises(SystemExit, match="NO_VALID_PATH"):
                run(command.removesuffix("# refused"))
        else:
            assert run(command) or "--output" in command
    for program in programs:
        exec(program, {})


def test_the_links_in_the_documentation_lead_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text()):
            if file.startswith("https://"):
                continue
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
                ]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            "/**: {ros__parameters: {robot_raduis: 0.6}}",
            "the nearest is robot_radius",
        ),
        ("astar_planner: {ros__parameters: {radius: 0.6}}", "the nearest is robot_radius"),
        ("amcl: {ros__parameters: {alpha1: 0.2}}", "are: /amcl"),
        (
            "/**: {ros__parameters: {use_sim_time: true}}\n"
            "costmap: {costmap: {ros__parameters: {robot_radius: 0.6}}}",
            "/costmap/costmap",
        ),
    ],
    ids=["misspelt", "unknown in our section", "no section", "the size is another node's"],
)
def test_a_file_that_leaves_the_robots_size_in_doubt_stops_the_command(run, text, named):
    Path("p.yaml").write_text(text)
    with pytest.raises(SystemExit, match=f"p.yaml.*{named}"):
        run(f"{TRIP} 2 1 --params-file p.yaml")


def test_nav2s_file_gives_the_robot_and_flags_win(run):
    Path("p.yaml").write_text(nav2_file({"robot_radius": 5}))
    with pytest.raises(SystemExit, match="START_OCCUPIED"):
        run(f"{TRIP} 2 1 --params-file p.yaml")
    run(f"{TRIP} 2 1 --params-file p.yaml --robot-radius 0.2 --output path.csv")
    assert Path("path.csv").exists()


def test_other_nodes_names_in_a_shared_section_only_get_a_warning(run, caplog):
    Path("p.yaml").write_text("/**:\n  ros__parameters: {map_topic: a, serve_actions: true}\n")
    run(f"{TRIP} 2 1 --params-file p.yaml")
    assert caplog.messages == ["p.yaml: ignoring unknown parameters: map_topic"]


@pytest.mark.parametrize(
    ("brackets", "last_line", "named"),
    [
        ("{%s}", "top: *a9", "over 10,000 nodes"),
        ("[%s]", "/**: {ros__parameters: {smooth: *a9}}", "smooth must be"),
    ],
)
def test_aliases_that_multiply_are_refused(run, brackets, last_line, named):
    lines = ["a0: &a0 1"]
    for level in range(1, 10):
        items = ", ".join(f"k{key}: *a{level - 1}" for key in range(100))
        lines.append(f"a{level}: &a{level} {brackets % items}")
    Path("p.yaml").write_text("\n".join([*lines, last_line]))
    with pytest.raises(SystemExit, match=named):
        run(f"{TRIP} 2 1 --params-file p.yaml")
