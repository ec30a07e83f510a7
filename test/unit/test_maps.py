import numpy as np
import pytest
from oracles import shared
from PIL import Image, ImageDraw, ImageFilter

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
    assert grid.resolution == 0.05
    assert grid.origin == (1, -2.5, 0.5)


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


@pytest.mark.parametrize(
    "contents",
    [
        b"P2\r\n3 # wide\r\n2\r\n255\r\n0\t205 254 # top\r\n255\r\n128\r\n50",
        b"P2 3 2 15 0 12 15 15 7 3",
        b"P5 3 2 15\n" + bytes([0, 12, 15, 15, 7, 3]),
        b"P5\n# a saver\n3 2\n255\n" + bytes([10, 205, 254, 255, 128, 35]),  # "\n" and "#"
        b"P5 3 2 1020\n" + (GREY.astype(int) * 4).astype(">u2").tobytes(),
    ],
)
def test_pgm_layouts_and_values_of_white(write, contents):
    file = write(name="a.pgm")
    file.with_name("a.pgm").write_bytes(contents)
    assert load_map(file).occupancy.tolist() == TRINARY


def test_translucent_pixels_are_unknown(write):
    picture = Image.fromarray(GREY).convert("RGBA")
    picture.putpixel((0, 1), (255, 255, 255, 254))
    assert load_map(write(picture)).occupancy.tolist() == [[-1, -1, 100], [100, -1, 0]]


def test_the_savers_grey_stays_unknown_and_is_mentioned_once(write, caplog):
    file = write(Image.fromarray(GREY[:1]), free_thresh="0.25")
    assert load_map(file).occupancy.tolist() == [[100, -1, 0]]
    assert load_map(file, exact=True).occupancy.tolist() == [[100, 0, 0]]
    assert ["free_thresh 0.25" in message for message in caplog.messages] == [True]
    assert "Set free_thresh to 0.196 " in caplog.text


def saved(unexplored_columns=60):
    """A saver's map: unexplored on the left, then a wall, then floor."""
    greys = np.full((120, 200), 254, np.uint8)
    greys[:, :unexplored_columns] = 205
    greys[:, 60:64] = 0
    return greys


def one_white_pixel(greys):
    greys[5, 100] = 255
    return greys


def soft_brush(greys):
    """Paint blurred black strokes over the floor, which leaves plenty of every grey."""
    strokes = Image.new("L", (136, 120), 254)
    for y in (20, 80):
        ImageDraw.Draw(strokes).line((0, y, 136, y + 17), 0, 5)
    greys[:, 64:] = strokes.filter(ImageFilter.GaussianBlur(1.5))
    return greys


def airbrush(greys):
    greys[:, 64:] = np.random.default_rng(0).integers(0, 256, (120, 136))
    return greys


RETOUCHES = {
    "one white pixel": one_white_pixel,
    "white is 255": lambda greys: np.where(greys == 254, 255, greys).astype(np.uint8),
    "a soft brush": soft_brush,
    "most of it repainted": airbrush,
    "one level darker": lambda greys: np.maximum(greys, 1) - 1,
    "one level lighter": lambda greys: greys + 1,
    "a painter's grey": lambda greys: np.vstack([greys[:90], np.minimum(greys[90:], 192)]),
}


@pytest.mark.parametrize("negate", [0, 1])
@pytest.mark.parametrize("retouch", RETOUCHES)
def test_grey_stays_unknown_in_a_retouched_map(write, caplog, retouch, negate):
    greys = RETOUCHES[retouch](saved())
    picture = Image.fromarray(255 - greys if negate else greys)
    occupancy = load_map(write(picture, free_thresh="0.25", negate=negate)).occupancy[::-1]
    assert (occupancy[:, :60] == -1).all()
    assert (occupancy[:, 60:64] == 100).all()
    assert (occupancy[greys > 207] == 0).all()
    (warning,) = caplog.messages
    advice = warning.split("Set free_thresh to ")[1].split()[0]
    as_advised = load_map(write(picture, free_thresh=advice, negate=negate), exact=True)
    assert np.array_equal(as_advised.occupancy[::-1], occupancy)


def test_a_soft_brush_does_not_hide_a_small_unexplored_patch(write):
    greys = soft_brush(saved(unexplored_columns=0))
    greys[50:53, 20:23] = 205
    occupancy = load_map(write(Image.fromarray(greys), free_thresh="0.25")).occupancy[::-1]
    assert (occupancy[50:53, 20:23] == -1).all()


def test_grey_stays_unknown_in_a_jpeg(write):
    file = write(Image.fromarray(saved()), name="a.jpg", free_thresh="0.25")
    assert (load_map(file).occupancy[:, :56] == -1).all()


@pytest.mark.parametrize("rows_of_plain_floor", [40, 105])
def test_a_true_range_of_greys_follows_its_threshold(write, caplog, rows_of_plain_floor):
    greys = airbrush(np.full((120, 200), 128, np.uint8))
    greys[:rows_of_plain_floor] = 255
    occupancy = load_map(write(Image.fromarray(greys), free_thresh="0.25")).occupancy[::-1]
    assert np.array_equal(occupancy == 0, greys >= 192)
    assert not caplog.messages


@pytest.mark.parametrize(
    ("image", "free_thresh"),
    [
        ("pupper_cartographer/map.pgm", "0.25"),  # a true range of greys
        ("nav2/warehouse.pgm", "0.196"),  # much of its floor is repainted
        ("willow/willow-2010-02-18-0.10.pgm", "0.196"),  # resampled
        ("stata_rotated/stata_basement.png", "0.196"),  # its grey is 204
    ],
)
def test_real_maps_with_humbles_threshold(write, image, free_thresh):
    source = shared(f"maps/{image}")
    expected = load_map(write(image=source, free_thresh=free_thresh), exact=True)
    grid = load_map(write(image=source, free_thresh="0.25"))
    assert np.array_equal(grid.occupancy, expected.occupancy)


@pytest.mark.parametrize("image", ["/home/other/map.png", r"C:\maps\map.png"])
def test_slips_of_other_computers_are_mended_with_a_warning(write, caplog, image):
    grid = load_map(write(image=image, origin="[1, 2, -nan]"))
    assert grid.origin == (1, 2, 0)
    assert grid.occupancy.tolist() == TRINARY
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
        (b"P6 90000 90000 255 ", r"a\.pgm is over the limit of 160,000,000"),
        (b"P5 0 2 255 ", "some cells"),
        (b"P5 3 two 255 ", "its width, its height"),
        (b"P5 3 2 0 ", "white must be from 1 to 65535"),
        (b"P5 3 2 65535 ", "cut off after 5 of its 6 pixels"),
        (b"P5 3 2 15 \x10", "a pixel of 16, above its white of 15"),
        (b"P2 3 2 255 #", "cut off after 0 of its 6 pixels"),
        (b"P2 3 2 255 0 0 0 0 0 256 #", "a pixel of 256"),
        (b"P2 3 2 255 0 0 0 0 0 -1 #", "whole numbers, but it has .*-1"),
        (b"P2 3 2 255 0 0 0 0 0 4294967550 #", "whole numbers"),
    ],
)
def test_cut_off_huge_and_malformed_images(write, header, message):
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
