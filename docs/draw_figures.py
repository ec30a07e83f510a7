"""Draw the pictures of paths that the documentation shows."""

from pathlib import Path

from matplotlib.figure import Figure

from astar_planner import Planner, PlannerConfig
from astar_planner.cli.picture import draw_map, draw_path, save_picture
from astar_planner.maps.office import office

IMAGES = Path(__file__).with_name("images")


def draw_demo() -> None:
    """Draw the demo's trip."""
    planner = Planner(office())
    plan = planner.plan((1.2, 1.2), (14.6, 8.8))
    save_picture(IMAGES / "demo.png", planner, plan.poses, f"A path of {plan.length:.2f} m")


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
    figure.savefig(IMAGES / "smoothing.png", dpi=100)


if __name__ == "__main__":
    draw_demo()
    draw_smoothing()
