"""Route across a road network: one trip by each method, then a matrix of costs."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from astar_planner import Graph

Edges = tuple[np.ndarray, np.ndarray, np.ndarray]


def read_roads(file: Path) -> Edges:
    """Return the tails, heads and costs of a DIMACS file, whose edges are `a TAIL HEAD COST`."""
    rows = [line.split()[1:] for line in file.read_text().splitlines() if line.startswith("a ")]
    tails, heads, costs = np.array(rows, float).reshape(-1, 3).T
    return tails.astype(int), heads.astype(int), costs


def generated_roads(side: int, seed: int = 0) -> Edges:
    """Return the seconds along the roads between `side` x `side` junctions, about 100 m apart.

    Every 8th road is a main one, and every 64th a motorway. Of the small streets between them,
    three in ten are missing and one in ten is one-way.
    """
    rng = np.random.default_rng(seed)
    junctions = np.arange(side * side).reshape(side, side)
    tails = np.concatenate([junctions[:, :-1].ravel(), junctions.T[:, :-1].ravel()])
    heads = np.concatenate([junctions[:, 1:].ravel(), junctions.T[:, 1:].ravel()])
    road = np.tile(np.repeat(np.arange(side), side - 1), 2)
    speeds = np.select([road % 64 == 0, road % 8 == 0], [30, 15], 8)
    seconds = rng.uniform(50, 150, len(road)) / speeds
    luck = np.where(road % 8 == 0, 1, rng.random(len(road)))
    there = luck > 0.35
    back = (luck > 0.4) | ((luck > 0.3) & ~there)
    return (
        np.concatenate([tails[there], heads[back]]),
        np.concatenate([heads[there], tails[back]]),
        np.concatenate([seconds[there], seconds[back]]),
    )


def main(arguments: Sequence[str] | None = None) -> None:
    """Route on the file that the arguments name, or on a generated town."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="lines of `a TAIL HEAD COST`")
    file = parser.parse_args(arguments).file
    graph = Graph.from_edges(*(read_roads(file) if file else generated_roads(100)))

    stops = np.random.default_rng(0).integers(len(graph), size=5)
    costs = graph.matrix(stops, stops)
    longest = np.argmax(np.where(costs < np.inf, costs, -1))
    source, target = stops[list(divmod(longest, len(stops)))]
    for method in None, "landmarks", "hierarchy":
        if method:
            graph.prepare(method)
        trip = graph.find(source, target)
        print(f"{graph.method}: {source} to {target} costs {trip.cost:.1f}", end=", ")
        print(f"by {len(trip.path)} nodes, with {trip.expanded:,} expanded")
    print(f"Costs between {stops.tolist()}:\n{costs.round()}")


if __name__ == "__main__":
    main()
