"""Clear, optimal paths on occupancy grids."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from astar_planner.config import PlannerConfig
from astar_planner.core.grid_map import GridMap
from astar_planner.errors import Cause, ErrorCode, PlanningError
from astar_planner.plan import Plan
from astar_planner.search.graph.astar import astar
from astar_planner.search.graph.tracing import astar_steps, check_heuristic

if TYPE_CHECKING:
    from astar_planner.grid_search import GridSearch
    from astar_planner.maps import load_map
    from astar_planner.planner import Planner
    from astar_planner.search.grid.search import Route

__all__ = [
    "Cause",
    "ErrorCode",
    "GridMap",
    "GridSearch",
    "Plan",
    "Planner",
    "PlannerConfig",
    "PlanningError",
    "Route",
    "astar",
    "astar_steps",
    "check_heuristic",
    "load_map",
]

# These load numba or Pillow, so they wait until someone asks for them.
_MODULE_OF = {
    "GridSearch": "grid_search",
    "Planner": "planner",
    "Route": "search.grid.search",
    "load_map": "maps",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
