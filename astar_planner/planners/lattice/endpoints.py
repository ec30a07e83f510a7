"""The motions that join an exact pose to nearby states of a lattice, in cell coordinates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from astar_planner.core.geometry import put, row
from astar_planner.core.kernels import allocating_kernel
from astar_planner.core.units import Floats, Pose
from astar_planner.core.watch import must_stop
from astar_planner.costmap.motion_cost import SteeringContext, cost_of
from astar_planner.costmap.terrain import Terrain
from astar_planner.planners.lattice.analytic_expansion import best_way
from astar_planner.planners.lattice.routes import Situation
from astar_planner.robot.motion import REVERSE_FACTOR, Motion, moved
from astar_planner.robot.primitives import HEADINGS, YAWS
from astar_planner.robot.steering import PIECES
from astar_planner.search.lattice.nodes import (
    Lattice,
    Nodes,
    Seeds,
    cell_of,
    seeds_at,
    spans_are_clear,
)

_DISTANCES = (0.0, 0.5, 1.0, 1.5, 2.5)
"""How far from the pose to look for states, in turning radii or in the body's outer radii."""


class Links(NamedTuple):
    """Clear links. Each has a seed, the number of its exact pose, and motions."""

    seeds: Seeds
    origins: NDArray[np.int64]
    motions: Floats


class _Tries(NamedTuple):
    """Links to try: an exact pose, how far ahead of it a state is, and that state."""

    origins: NDArray[np.int64]
    poses: Floats
    distances: Floats
    nodes: NDArray[np.int64]
    headings: NDArray[np.int64]


def links_of(
    situation: Situation, lattice: Lattice, poses: Sequence[Pose], *, outgoing: bool
) -> Links:
    """Return links from any of some clear poses to the lattice or, if not `outgoing`, back."""
    _, steering, config, _ = situation
    tries = _tries(steering, lattice, poses, outgoing, short=config.settings.connectivity == 4)
    standing = lattice.moves.standing
    costs, motions = situation.on_terrain(
        lambda terrain: _steer(steering, terrain, lattice.nodes, standing, tries, outgoing)
    )
    kept = np.flatnonzero(costs < np.inf)
    motions = motions[kept]
    states = tries.headings[kept]
    if steering.model.reverses and not steering.model.turns_on_the_spot:
        # A car's state has the gear in which its link meets the lattice.
        lengths = motions[:, ::-1, 0] if outgoing else motions[:, :, 0]
        at_lattice = lengths[np.arange(len(kept)), (abs(lengths) > 1e-7).argmax(axis=1)]
        states[at_lattice < 0] += HEADINGS
    seeds = seeds_at(tries.nodes[kept], states, costs[kept])
    return Links(seeds, tries.origins[kept], motions)


def _tries(
    steering: SteeringContext, lattice: Lattice, poses: Sequence[Pose], outgoing: bool, short: bool
) -> _Tries:
    """Return the states that simple motions from or to the poses come near.

    `short` links go only to the nodes around the pose.
    """
    model = steering.model
    is_free = len(poses) > 1
    scale = steering.checker.body.circumscribed_radius if model.turns_on_the_spot else model.radius
    scale = max(scale, lattice.pitch)
    gears = (1, -1) if model.reverses else (1 if outgoing else -1,)
    reaches = _DISTANCES[: 1 if short else 3 if is_free else None]
    distances = sorted({gear * scale * reach for gear in gears for reach in reaches})
    bends = (0,) if model.turns_on_the_spot or is_free else (0, 0.8, -0.8)
    leads = [Motion(length, bend * length / scale, 0.0) for length in distances for bend in bends]
    aims = np.array([moved(pose, lead, 1.0) for pose in poses for lead in leads])
    headings = np.argsort(-np.cos(aims[:, 2:] - YAWS), axis=1)[:, : 1 if is_free else 2]
    nodes = lattice.near(aims[:, :2])
    on_map = np.repeat(nodes[..., None] >= 0, headings.shape[1], axis=2)
    aim, corner, choice = np.nonzero(on_map)
    origins, lead = np.divmod(aim, len(leads))
    lengths = np.array([lead.length for lead in leads], np.float64)[lead]
    return _Tries(
        origins, np.array(poses)[origins], lengths, nodes[aim, corner], headings[aim, choice]
    )


@allocating_kernel
def _steer(
    steering: SteeringContext,
    terrain: Terrain,
    nodes: Nodes,
    standing: NDArray[np.int64],
    tries: _Tries,
    outgoing: bool,
) -> tuple[Floats, Floats]:
    """Return each try's cost, infinite if it is not clear, and its motions."""
    count = len(tries.nodes)
    costs = np.full(count, np.inf)
    motions = np.zeros((count, PIECES + 1, 3))
    for index in range(count):
        if must_stop(terrain.obstacles.watch, 2000):
            break
        if not spans_are_clear(nodes, tries.nodes[index], standing[tries.headings[index]]):
            continue
        pose = row(tries.poses, index)
        distance = tries.distances[index]
        x, y = cell_of(nodes, tries.nodes[index])
        state = x + 0.5, y + 0.5, YAWS[tries.headings[index]]
        # A robot that can spin first gets clear along its own heading, as out of a dock.
        lead = distance if steering.model.turns_on_the_spot else 0.0
        clear_of_it = moved(pose, Motion(lead, 0.0, 0.0), 1.0)
        lead_row, first_row = (0, 1) if outgoing else (PIECES, 0)
        motions[index, lead_row, 0] = lead if outgoing else -lead
        straight = motions[index, lead_row : lead_row + 1]
        origin = pose if outgoing else clear_of_it
        lead_cost = cost_of(steering, terrain, origin, straight, np.inf) if lead else 0.0
        if lead_cost == np.inf:
            continue
        # The lattice makes loops and shunts itself, so a link need not.
        dearest = REVERSE_FACTOR * (1.2 * abs(distance - lead) + 2 * nodes.pitch)
        dearest += steering.model.cusp_price + 2 * np.pi * steering.model.spin_price
        ends = (clear_of_it, state) if outgoing else (state, clear_of_it)
        way, cost = best_way(
            steering, terrain, ends, (0, 0), np.inf, thorough=False, dearest=dearest
        )
        costs[index] = cost + lead_cost
        for piece in range(PIECES):
            put(motions[index], first_row + piece, row(way, piece))
    return costs, motions
