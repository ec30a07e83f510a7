"""Clear, optimal paths on occupancy grids."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from astar_planner.config import PlannerConfig
from astar_planner.core.grid_map import GridMap
from astar_planner.errors import Cause, ErrorCode, PlanningError
from astar_planner.plan import Matrix, Plan

if TYPE_CHECKING:
    from astar_planner.core.zone import Zone
    from astar_planner.graph import Graph
    from astar_planner.grid_search import GridSearch
    from astar_planner.maps import load_map
    from astar_planner.maps.geojson import load_zones
    from astar_planner.planner import Planner
    from astar_planner.search.graph.adapters import NetworkxEdges
    from astar_planner.search.graph.ara_star import ara_star
    from astar_planner.search.graph.astar import astar
    from astar_planner.search.graph.bidirectional_astar import bidirectional_astar
    from astar_planner.search.graph.d_star_lite import DStarLite
    from astar_planner.search.graph.heuristics import PatternDatabase, max_of, sum_of
    from astar_planner.search.graph.ida_star import ida_star
    from astar_planner.search.graph.result import GraphResult
    from astar_planner.search.graph.sma_star import sma_star
    from astar_planner.search.graph.tracing import astar_steps, check_heuristic
    from astar_planner.search.grid.search import Route

__all__ = [
    "Cause",
    "DStarLite",
    "ErrorCode",
    "Graph",
    "GraphResult",
    "GridMap",
    "GridSearch",
    "Matrix",
    "NetworkxEdges",
    "PatternDatabase",
    "Plan",
    "Planner",
    "PlannerConfig",
    "PlanningError",
    "Route",
    "Zone",
    "ara_star",
    "astar",
    "astar_steps",
    "bidirectional_astar",
    "check_heuristic",
    "ida_star",
    "load_map",
    "load_zones",
    "max_of",
    "sma_star",
    "sum_of",
]

# These wait until someone asks for them. Some load numba or Pillow, and few programs need them all.
_MODULE_OF = {
    "DStarLite": "search.graph.d_star_lite",
    "Graph": "graph",
    "GraphResult": "search.graph.result",
    "GridSearch": "grid_search",
    "NetworkxEdges": "search.graph.adapters",
    "PatternDatabase": "search.graph.heuristics",
    "Planner": "planner",
    "Route": "search.grid.search",
    "Zone": "core.zone",
    "ara_star": "search.graph.ara_star",
    "astar": "search.graph.astar",
    "astar_steps": "search.graph.tracing",
    "bidirectional_astar": "search.graph.bidirectional_astar",
    "check_heuristic": "search.graph.tracing",
    "ida_star": "search.graph.ida_star",
    "load_map": "maps",
    "load_zones": "maps.geojson",
    "max_of": "search.graph.heuristics",
    "sma_star": "search.graph.sma_star",
    "sum_of": "search.graph.heuristics",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
