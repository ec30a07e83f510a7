import numpy as np
import pytest
from oracles import shared
from PIL import Image

from astar_planner import GridMap, load_map

GREY = np.array([[0, 205, 254], [255, 128, 50]], np.uint8)
TRINARY = [[0, -1, 100], [100, -1, 0]]
KEYS = {
    "image": "map.png",
    "resolution": "0.05",
    "origin": "[1, -2.5, 0.5]",
    "negate": "0",
    "occupied_thresh": "0.65",
    "free_thresh": "0.196",
}


@pytest.fixture
def write(tmp_path):
    def write_map(picture=None, name="map.png", **changes):
        (picture or Image.fromarray(GREY)).save(tmp_path / name)
        keys = KEYS | {"image": name} | changes
        text = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
        (tmp_path / "map.yaml").write_text(text, encoding="utf-8")
        return tmp_path / "map.yaml"

    return write_map


def counts(grid):
    return tuple(int((grid.occupancy == value).sum()) for value in (0, 100, -1))


@pytest.mark.parametrize(
    ("name", "exact", "default"),
    [
        ("nav2/depot", (179481, 5947, 0), (170587, 5947, 8894)),
        ("linorobot_thresh025/map", (84828, 516, 0), (22285, 516, 62543)),
        ("willow/willow-2010-02-18-0.10", (109207, 544, 234377), None),
        ("stata_rotated/stata_basement", (310278, 18384, 1920338), None),
        ("levinelobby_ascii/levinelobby", (98912, 479583, 17), None),
        ("pupper_cartographer/map", (97550, 6733, 219549), None),
    ],
)
def test_real_maps(name, exact, default):
    file = shared(f"maps/{name}.yaml")
    assert counts(load_map(file, exact=True)) == exact
    assert counts(load_map(file)) == (default or exact)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, TRINARY),
        ({"mode": "Trinary", "resolution": "5e-2", "negate": "false", "other": "key"}, TRINARY),
        ({"negate": "1"}, [[100, -1, -1], [0, 100, 100]]),
        ({"negate": "true"}, [[100, -1, -1], [0, 100, 100]]),
        ({"mode": "scale"}, [[0, 67, 100], [100, 0, 0]]),
        ({"mode": "raw", "negate": "1"}, [[-1, -1, 50], [0, -1, -1]]),
        ({"free_thresh": "0", "occupied_thresh": "1"}, [[0, -1, -1], [100, -1, -1]]),
    ],
)
def test_modes(write, changes, expected):
    grid = load_map(write(**changes))
    assert grid.occupancy.tolist() == expected
    assert (grid.resolution, grid.origin) == (0.05, (1, -2.5, 0.5))


@pytest.mark.parametrize("name", ["a.pgm", "a.bmp", "Étage 2.PNG"])
def test_file_formats(write, name):
    assert load_map(write(name=name)).occupancy.tolist() == TRINARY


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P"])
def test_pixel_formats(write, mode):
    assert load_map(write(Image.fromarray(GREY).convert(mode))).occupancy.tolist() == TRINARY


def test_sixteen_bits(write):
    picture = Image.fromarray(GREY.astype(np.uint16) * 257)
    assert load_map(write(picture)).occupancy.tolist() == TRINARY


def test_ascii_pgm_with_a_comment_and_windows_yaml(write):
    file = write(name="a.pgm")
    file.with_name("a.pgm").write_text("P2\n# by hand\n3 2\n255\n0 205 254\n255 128 50\n")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert load_map(file).occupancy.tolist() == TRINARY


def test_translucent_pixels_are_unknown(write):
    picture = Image.fromarray(GREY).convert("RGBA")
    picture.putpixel((0, 1), (255, 255, 255, 254))
    assert load_map(write(picture)).occupancy.tolist() == [[-1, -1, 100], [100, -1, 0]]


def test_the_savers_grey_stays_unknown_and_is_mentioned_once(write, caplog):
    file = write(Image.fromarray(GREY[:1]), free_thresh="0.25")
    assert load_map(file).occupancy.tolist() == [[100, -1, 0]]
    assert load_map(file, exact=True).occupancy.tolist() == [[100, 0, 0]]
    assert load_map(write(free_thresh="0.25")).occupancy[1].tolist() == [100, 0, 0]
    assert ["free_thresh 0.25" in message for message in caplog.messages] == [True]


def test_a_retouched_saved_map_follows_its_threshold_with_a_warning(write, caplog):
    greys = np.tile(GREY[:1], (9, 1))
    greys[0, 2] = 255
    assert load_map(write(Image.fromarray(greys), free_thresh="0.25")).occupancy.min() == 0
    assert ["was edited" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("image", ["/home/other/map.png", r"C:\maps\map.png"])
def test_slips_of_other_computers_are_mended_with_a_warning(write, caplog, image):
    grid = load_map(write(image=image, origin="[1, 2, -nan]"))
    assert (grid.origin, grid.occupancy.tolist()) == ((1, 2, 0), TRINARY)
    assert len(caplog.messages) == 2


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        *(({key: None}, key) for key in KEYS),
        ({"resolution": "0"}, "resolution"),
        ({"resolution": "0,05"}, "resolution"),
        ({"origin": "[1, 2]"}, "origin"),
        ({"origin": "[nan, 2, 0]"}, "origin"),
        ({"free_thresh": "19.6"}, "free_thresh"),
        ({"free_thresh": "0.65", "occupied_thresh": "0.196"}, "free_thresh"),
        ({"negate": "nan"}, "negate"),
        ({"mode": "binary"}, "mode"),
        ({"image": "absent.png"}, "absent.png"),
        ({"image": "["}, "YAML"),
    ],
)
def test_faults_are_named_in_one_line(write, changes, named):
    with pytest.raises(ValueError, match=rf"^\S*map\.yaml: .*{named}.*$"):
        load_map(write(**changes))


@pytest.mark.parametrize(
    ("header", "message"),
    [
        (b"P5 30 20 255 ", r"cannot read the image .*a\.pgm"),
        (b"P5 13000 13000 255 ", r"cannot read the image .*a\.pgm.* limit is 160,000,000"),
        (b"P5 90000 90000 255 ", r"a\.pgm is over the limit of 160,000,000"),
    ],
)
def test_cut_off_and_huge_images(write, header, message):
    file = write(name="a.pgm")
    file.with_name("a.pgm").write_bytes(header + bytes(10))
    with pytest.raises(ValueError, match=message):
        load_map(file)


def test_moving_ai(tmp_path):
    file = tmp_path / "a.map"
    file.write_bytes(b"type octile\r\nheight 2\r\nwidth 3\r\nmap\r\n.@T\r\nG..\r\n")
    assert load_map(file).occupancy.tolist() == [[0, 100, 100], [0, 0, 0]]
    for rows, fault in (("...", "1 rows"), ("... ..", "row 1 has 2"), ("... .?.", "'\\?'")):
        file.write_text(f"type octile\nheight 2\nwidth 3\nmap\n{rows}")
        with pytest.raises(ValueError, match=fault):
            load_map(file)


def test_a_grid_map_is_an_immutable_copy():
    cells = np.zeros((2, 2), np.int8)
    grid = GridMap(cells, 1, (0, 0, 0))
    cells[0, 0] = 100
    assert not grid.occupancy.any()
    assert not grid.occupancy.flags.writeable
    with pytest.raises(AttributeError):
        grid.resolution = 2


@pytest.mark.parametrize(
    "cells", [[[101]], [[-2]], [[255]], [[0.5]], [[np.nan]], [[True]], [], [0]]
)
def test_bad_occupancy_is_refused(cells):
    with pytest.raises(ValueError, match="occupancy"):
        GridMap(cells, 0.05)
