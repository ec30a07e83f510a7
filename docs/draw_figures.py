"""Draw the pictures of paths that the documentation shows."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from astar_planner import GridMap, Planner, PlannerConfig, load_zones
from astar_planner.cli.legend import add_legend
from astar_planner.cli.picture import draw_footprints, draw_map, draw_path
from astar_planner.maps.office import office

IMAGES = Path(__file__).with_name("images")


def draw_smoothing() -> None:
    """Draw one trip before and after smoothing."""
    figure = Figure(figsize=(10, 3.9), constrained_layout=True)
    for axes, smooth in zip(figure.subplots(1, 2), (False, True), strict=True):
        planner = Planner(office(), PlannerConfig(smooth=smooth))
        plan = planner.plan((1.2, 1.2), (7.3, 1.2))
        draw_map(axes, planner)
        draw_path(axes, plan.poses)
        axes.set(xlim=(0, 9), ylim=(0, 6.2))
        axes.set_title(
            f"{'Smoothed' if smooth else 'As searched'}: {plan.length:.2f} m", loc="left"
        )
    add_legend(figure)
    figure.savefig(IMAGES / "smoothing.png", dpi=100)


def draw_models() -> None:
    """Draw a cart's way through a door and into a bay, for each motion model."""
    occupancy = np.zeros((90, 150), np.int8)
    occupancy[:, 50:54] = occupancy[:30, 54:] = 100
    occupancy[55:70, 50:54] = occupancy[4:30, 105:120] = 0
    cart = [(0.5, 0.25), (-0.5, 0.25), (-0.5, -0.25), (0.5, -0.25)]
    figure = Figure(figsize=(11, 7.8), constrained_layout=True)
    cases = (("differential", False), ("omni", False), ("ackermann", False), ("ackermann", True))
    for axes, (model, reverse) in zip(figure.subplots(2, 2).flat, cases, strict=True):
        config = PlannerConfig(
            footprint=cart, motion_model=model, allow_reverse=reverse, minimum_turning_radius=0.6
        )
        planner = Planner(GridMap(occupancy, 0.05), config)
        plan = planner.plan((1.0, 0.8, 1.57), (5.625, 0.8, 1.571 if reverse else -1.571))
        draw_map(axes, planner)
        draw_footprints(axes, plan.poses, config)
        draw_path(axes, plan.poses)
        axes.set_title(model + ", reversing into the bay" * reverse, loc="left")
    add_legend(figure)
    figure.savefig(IMAGES / "models.png", dpi=90)


def draw_tight_places() -> None:
    """Draw parallel parking, a turn in a corridor and an askew aisle."""
    car = [(0.8, 0.3), (-0.2, 0.3), (-0.2, -0.3), (0.8, -0.3)]
    steers = PlannerConfig(
        footprint=car, motion_model="ackermann", minimum_turning_radius=0.8, allow_reverse=True
    )
    long = PlannerConfig(footprint=[(0.75, 0.31), (-0.75, 0.31), (-0.75, -0.31), (0.75, -0.31)])
    kerb = np.zeros((60, 100), np.int8)
    kerb[:18, :34] = kerb[:18, 66:] = kerb[:2] = 100
    corridor = np.full((60, 100), 100, np.int8)
    corridor[16:44] = 0
    y, x = (np.mgrid[:96, :160] + 0.5) * 0.05
    aside = (y - 2.4) * np.cos(0.35) - (x - 4) * np.sin(0.35)
    aisle = np.where((abs(x - 4) < 1.7) & (abs(aside) > 0.47), 100, 0)
    cases = (
        ("Parallel parking", kerb, steers, (0.5, 1.6, 0), (2.15, 0.5, 0)),
        ("Turning round in a 1.4 m corridor", corridor, steers, (1, 1.5, 0), (1.4, 1.5, np.pi)),
        ("An aisle at 20°", aisle, long, (1, 3.7, -1.57), (7, 1.1, -1.57)),
    )
    figure = Figure(figsize=(15, 3.7), constrained_layout=True)
    for axes, (title, cells, config, *ends) in zip(figure.subplots(1, 3), cases, strict=True):
        planner = Planner(GridMap(cells, 0.05), config)
        poses = planner.plan(*ends).poses
        draw_map(axes, planner)
        draw_footprints(axes, poses, config)
        draw_path(axes, poses)
        axes.set_title(title, loc="left")
    add_legend(figure)
    figure.savefig(IMAGES / "tight_places.png", dpi=90)


def draw_zones() -> None:
    """Draw one trip there and back under the office's zones."""
    planner = Planner(office())
    planner.set_zones(load_zones(IMAGES.parents[1] / "maps/office_zones.geojson"))
    figure = Figure(figsize=(13, 4.5), constrained_layout=True)
    ends = [(1.2, 1.2), (14.6, 8.8)]
    for axes, title in zip(figure.subplots(1, 2), ("There", "And back"), strict=True):
        draw_map(axes, planner)
        draw_path(axes, planner.plan(*ends).poses)
        axes.set_title(title, loc="left")
        ends.reverse()
    add_legend(figure)
    figure.savefig(IMAGES / "zones.png", dpi=100)


def draw_office() -> None:
    """Save the built-in office's image, in the map saver's three greys."""
    cells = office().occupancy[::-1]
    greys = np.select([cells < 0, cells > 0], [205, 0], 254).astype(np.uint8)
    Image.fromarray(greys).save(IMAGES.parents[1] / "maps/office.pgm")


if __name__ == "__main__":
    draw_smoothing()
    draw_models()
    draw_tight_places()
    draw_zones()
    draw_office()
