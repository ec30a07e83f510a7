"""The motions that join an exact pose to nearby states of a lattice, in cell coordinates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.deadline import Deadline
from astar_planner.core.geometry import put, row
from astar_planner.core.kernels import allocating_kernel
from astar_planner.core.units import Floats, Pose
from astar_planner.core.watch import must_stop
from astar_planner.costmap.configuration_space import ConfigurationSpace
from astar_planner.costmap.terrain import Terrain, on_terrain
from astar_planner.planners.lattice.analytic_expansion import (
    SteeringContext,
    best_way,
    can_drive,
    floor_cost,
)
from astar_planner.robot.motion import Motion, moved
from astar_planner.robot.primitives import HEADINGS, YAWS
from astar_planner.search.lattice.nodes import Lattice, Nodes, cell_of, spans_are_clear
from astar_planner.search.lattice.runner import Seeds, seeds_at

_DISTANCES = (0.0, 0.5, 1.0, 1.5, 2.5)
"""How far from the pose to look for states, in turning radii or in the body's outer radii."""


class Links(NamedTuple):
    """Clear links. Each has a seed, its exact end's pose, and motions."""

    seeds: Seeds
    poses: Floats
    motions: Floats


class _Tries(NamedTuple):
    """Links to try: an exact pose, how far ahead of it a state is, and that state."""

    poses: Floats
    distances: Floats
    nodes: NDArray[np.int64]
    headings: NDArray[np.int64]


def links_of(
    space: ConfigurationSpace,
    steering: SteeringContext,
    lattice: Lattice,
    poses: Sequence[Pose],
    deadline: Deadline,
    *,
    outgoing: bool,
    short: bool,
) -> Links:
    """Return links from any of `poses` to the lattice or, if not `outgoing`, the other way.

    `short` links go only to the nodes around the pose.
    """
    tries = _tries(steering, lattice, poses, outgoing, short)
    costs, motions = on_terrain(
        space, lambda terrain: _steer(steering, terrain, lattice.nodes, tries, outgoing), deadline
    )
    standing = lattice.moves.standing
    kept = []
    for index in np.flatnonzero(costs < np.inf).tolist():
        deadline.check()
        if spans_are_clear(lattice.nodes, tries.nodes[index], standing[tries.headings[index]]):
            kept.append(index)
    motions = motions[kept]
    states = tries.headings[kept]
    if steering.model.reverses and not steering.model.turns_on_the_spot:
        # A car's state has the gear in which its link meets the lattice.
        lengths = motions[:, ::-1, 0] if outgoing else motions[:, :, 0]
        at_lattice = lengths[np.arange(len(kept)), (abs(lengths) > 1e-7).argmax(axis=1)]
        states[at_lattice < 0] += HEADINGS
    seeds = seeds_at(tries.nodes[kept], states, costs[kept])
    return Links(seeds, tries.poses[kept], motions)


def _tries(
    steering: SteeringContext, lattice: Lattice, poses: Sequence[Pose], outgoing: bool, short: bool
) -> _Tries:
    """Return the states that simple motions from or to the poses come near."""
    model = steering.model
    is_free = len(poses) > 1
    scale = steering.checker.body.circumscribed_radius if model.turns_on_the_spot else model.radius
    scale = max(scale, lattice.pitch)
    gears = (1, -1) if model.reverses else (1 if outgoing else -1,)
    reaches = _DISTANCES[: 1 if short else 3 if is_free else None]
    distances = sorted({gear * scale * reach for gear in gears for reach in reaches})
    bends = (0,) if model.turns_on_the_spot or is_free else (0, 0.8, -0.8)
    sources = [(pose, distance, bend) for pose in poses for distance in distances for bend in bends]
    aims = np.array(
        [moved(pose, Motion(d, bend * d / scale, 0.0), 1.0) for pose, d, bend in sources]
    )
    headings = np.argsort(-np.cos(aims[:, 2:] - YAWS), axis=1)[:, : 1 if is_free else 2]
    nodes = lattice.near(aims[:, :2])
    on_map = np.repeat(nodes[..., None] >= 0, headings.shape[1], axis=2)
    aim, corner, choice = np.nonzero(on_map)
    origins, leads, _ = (np.array(column)[aim] for column in zip(*sources, strict=True))
    return _Tries(origins, leads, nodes[aim, corner], headings[aim, choice])


@allocating_kernel
def _steer(
    steering: SteeringContext, terrain: Terrain, nodes: Nodes, tries: _Tries, outgoing: bool
) -> tuple[Floats, Floats]:
    """Return each try's cost, infinite if it is not clear, and its four motions."""
    count = len(tries.nodes)
    costs = np.full(count, np.inf)
    motions = np.zeros((count, 4, 3))
    for index in range(count):
        if must_stop(terrain.obstacles.watch, 2000):
            break
        pose = row(tries.poses, index)
        distance = tries.distances[index]
        x, y = cell_of(nodes, tries.nodes[index])
        state = x + 0.5, y + 0.5, YAWS[tries.headings[index]]
        # A robot that can spin first gets clear along its own heading, as out of a dock.
        lead = distance if steering.model.turns_on_the_spot else 0.0
        clear_of_it = moved(pose, Motion(lead, 0.0, 0.0), 1.0)
        lead_row, first_row = (0, 1) if outgoing else (3, 0)
        motions[index, lead_row, 0] = lead if outgoing else -lead
        straight = motions[index, lead_row : lead_row + 1]
        origin = pose if outgoing else clear_of_it
        if lead and not can_drive(steering, origin, straight):
            continue
        ends = (clear_of_it, state) if outgoing else (state, clear_of_it)
        way, cost = best_way(steering, terrain, ends, (0, 0), np.inf, with_arcs=False)
        costs[index] = cost + floor_cost(terrain, origin, straight)
        for piece in range(3):
            put(motions[index], first_row + piece, row(way, piece))
    return costs, motions
