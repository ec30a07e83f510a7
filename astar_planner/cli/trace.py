"""`astar_planner trace`: five priorities of the one graph search, side by side."""

import argparse
from collections.abc import Callable

from astar_planner.cli.puzzles import Place, Puzzle, read_puzzle
from astar_planner.config import checked
from astar_planner.search.graph.tracing import Step, astar_steps

Trace = list[Step[Place]]


def run_trace(options: argparse.Namespace) -> None:
    """Print the comparison, and a frontier and save an animation if asked."""
    puzzle = read_puzzle(options.grid)
    weight = checked("heuristic_weight", options.weight)
    if options.animation and options.animation.suffix.lower() != ".gif":
        raise ValueError(f"--animation must end in .gif, not {options.animation.name}")
    traces = traces_of(puzzle, weight)
    if options.step is not None and not 1 <= options.step <= len(traces["A*"]):
        raise ValueError(f"--step must be from 1 to {len(traces['A*'])}, not {options.step}")
    print(*(" ".join(row) for row in puzzle.rows), sep="\n", end="\n\n")
    _print_comparison(puzzle, traces)
    if options.step is not None:
        _print_frontier(traces["A*"][options.step - 1])
    if options.animation:
        from astar_planner.cli.trace_animation import save_trace_animation

        save_trace_animation(options.animation, puzzle, traces)


def traces_of(puzzle: Puzzle, weight: float) -> dict[str, Trace]:
    """Return the steps of each search."""

    def trace(
        scale: float, priority: Callable[[float, float], float], counts_moves: bool = False
    ) -> Trace:
        def neighbors(place: Place) -> list[tuple[Place, float]]:
            return [(other, 1 if counts_moves else cost) for other, cost in puzzle.neighbors(place)]

        def heuristic(place: Place) -> float:
            return scale * puzzle.distance(place)

        return list(astar_steps(puzzle.start, puzzle.goal, neighbors, heuristic, priority))

    return {
        "Dijkstra": trace(0, lambda g, _: g),
        "A*": trace(1, lambda g, h: g + h),
        f"Weighted A* ({weight:g})": trace(weight, lambda g, h: g + h),
        "Greedy best-first": trace(1, lambda _, h: h),
        "Breadth-first": trace(0, lambda g, _: g, counts_moves=True),
    }


def _print_comparison(puzzle: Puzzle, traces: dict[str, Trace]) -> None:
    layout = "{:<20}{:>6}{:>7}{:>10}{:>10}{:>12}"
    print(layout.format("Search", "Cost", "Moves", "Expanded", "Removals", "Discovered"))
    for name, (*_, last) in traces.items():
        found = sum(map(puzzle.cost, last.path[1:])), len(last.path) - 1
        cost, moves = found if last.node == puzzle.goal else ("-", "-")
        print(layout.format(name, cost, moves, last.expanded, last.removals, last.discovered))
    last = traces["A*"][-1]
    route = "none; the frontier emptied"
    if last.node == puzzle.goal:
        route = " ".join(map(_text, last.path))
    print(f"\nA*'s route, as (x,y): {route}")


def _print_frontier(step: Step[Place]) -> None:
    print(
        f"\nA* after removing {_text(step.node)}: {step.removals} removals, "
        f"{step.expanded} expansions, {step.discovered} discovered"
    )
    print(f"{'Frontier':<10}{'g':>5}{'h':>5}{'f':>5}")
    for place, g, h, f in step.frontier:
        print(f"{_text(place):<10}{g:>5g}{h:>5g}{f:>5g}")


def _text(place: Place) -> str:
    return f"({place[1]},{place[0]})"
