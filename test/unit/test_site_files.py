"""Zones and stations, as GIS programs and spreadsheets save them."""

import json
from pathlib import Path

import pytest

from astar_planner import Zone, load_zones
from astar_planner.maps.stations import read_stations

SQUARE = [[0, 0], [2, 0], [2, 2], [0, 2], [0, 0]]
POLYGON = {"type": "Polygon", "coordinates": [SQUARE]}


def feature(geometry=POLYGON, **properties):
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def zones_in(tmp_path, *features, encoding="utf-8"):
    text = json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)
    (tmp_path / "site.geojson").write_text(text, encoding)
    return load_zones(tmp_path / "site.geojson")


def test_the_offices_zones():
    zones = load_zones(Path(__file__).parents[2] / "maps/office_zones.geojson")
    assert [(zone.name, zone.keepout, zone.cost, zone.direction) for zone in zones] == [
        ("Corridor", False, None, 3.1416),
        ("Kitchen", False, 4, None),
        ("Stairs", True, None, None),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "properties",
    [
        {"name": "Küche", "cost": 3, "direction": 0},
        {"Name": "Küche", "COST": "3.0", "direction": "0", "keepout": "No", "fid": 7},
        {"name": "Küche", "cost": 3, "direction": 0.0, "keepout": None, "note": ""},
        {"name": "Küche", "cost": 3, "direction": 0, "keepout": 0},
    ],
)
def test_properties_as_people_save_them(tmp_path, properties, encoding):
    expected = Zone(SQUARE[:-1], "Küche", cost=3, direction=0)
    assert zones_in(tmp_path, feature(**properties), encoding=encoding) == [expected]


def test_heights_open_rings_holes_and_several_parts(tmp_path):
    hole = [[0.5, 0.5, 9], [1, 0.5, 9], [1, 1, 9]]
    parts = [[[[x, y, 9] for x, y in SQUARE[:-1]], hole], [[[x + 5, y, 9] for x, y in SQUARE]]]
    zones = zones_in(tmp_path, feature({"type": "MultiPolygon", "coordinates": parts}, keepout=1))
    assert [zone.polygon().area for zone in zones] == [3.875, 4]


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (feature(name="Dock", keep_out=True), "needs a rule"),
        (feature(name="Dock", keepout="maybe"), "keepout must be true or false"),
        (feature(name="Dock", cost="high"), "'high'"),
        (feature(name="Dock", cost=True), "cost must be a number"),
        (feature(name="Dock", direction=180), "not degrees"),
        (feature({"type": "Point", "coordinates": [1, 1]}, name="Dock", cost=2), "not 'Point'"),
        (feature({"type": "Polygon", "coordinates": SQUARE}, name="Dock", cost=2), "rings"),
        (feature({"type": "Polygon", "coordinates": []}, name="Dock", cost=2), "empty|rings"),
        (feature(None, name="Dock", cost=2), "not None"),
    ],
)
def test_a_faulty_feature_is_named_in_one_line(tmp_path, bad, words):
    with pytest.raises(
        ValueError, match=rf"site.geojson: feature 2 \('Dock'\): .*({words})"
    ) as error:
        zones_in(tmp_path, feature(keepout=True), bad)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"features": 3}', '{"features": [3]}', "[" * 10**5]
)
def test_what_is_not_geojson(tmp_path, text):
    (tmp_path / "site.geojson").write_text(text)
    with pytest.raises(ValueError, match=r"site\.geojson: "):
        load_zones(tmp_path / "site.geojson")


def stations_in(tmp_path, text, encoding="utf-8"):
    (tmp_path / "stations.csv").write_bytes(text.encode(encoding))
    return read_stations(tmp_path / "stations.csv")


@pytest.mark.parametrize(
    "text",
    [
        'name,x,y\n"Tür, 1",1.5,-2\n007,3,4',
        '\ufeffName, X, Y\r\n"Tür, 1", 1.5, -2\r\n\r\n007,3,4\r\n,,\r\n',
        "sep=;\nStations;;\n;;\nStation;x (m);y [m];yaw\nTür, 1;1,5;-2,000;0\n007;3;4;\n",
        "y\tx\tname\tnote\n\N{MINUS SIGN}2\t1.5\tTür, 1\n4\t3e0\t007\tby the door\n",
    ],
)
def test_stations_as_spreadsheets_save_them(tmp_path, text):
    assert stations_in(tmp_path, text) == {"Tür, 1": (1.5, -2), "007": (3, 4)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,1,2\n", "no header"),
        ("x,y\n1,2\n", "line 1: .*column called name"),
        ("name,x,y\n", "no stations"),
        ("name,x,y\na,1,2\na,3,4\n", "line 3: .*name of its own"),
        ("name,x,y\na,1\n", "line 2: y must be a number"),
        ("name,x,y\na,nan,2\n", "line 2: x must be a number"),
        ("name,x,y\na,1,5,2,5\n", "line 2: .*more values"),
        ('name,x,y\na,"1,234",2\n', "line 2: .*ambiguous"),
        ("name,x,y\nTür,1,2\n", "UTF-8"),
    ],
)
def test_faulty_stations(tmp_path, text, words):
    with pytest.raises(ValueError, match=f"stations.csv: .*{words}"):
        stations_in(tmp_path, text, "cp1252")
