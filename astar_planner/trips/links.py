"""The motions that join an exact pose to nearby states of a lattice, in cell coordinates."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from astar_planner.cspace.lattice import Lattice, Nodes, cell_of, spans_are_clear
from astar_planner.cspace.space import Space
from astar_planner.geometry import put, row
from astar_planner.grid import Floats, Pose
from astar_planner.kernels import allocating_kernel
from astar_planner.refine.manoeuvres import Driver, best_way, can_drive, floor_cost
from astar_planner.refine.terrain import Terrain, on_terrain
from astar_planner.robot.lattice_moves import HEADINGS, YAWS
from astar_planner.robot.motion import moved

_DISTANCES = (0.0, 0.5, 1.0, 1.5, 2.5)
"""How far from the pose to look for states, in turning radii or in the body's outer radii."""


class Links(NamedTuple):
    """Clear links. Each has a row of (node, state, cost), its exact end's pose, and motions."""

    seeds: Floats
    poses: Floats
    motions: Floats


def links_of(
    space: Space,
    driver: Driver,
    lattice: Lattice,
    poses: Sequence[Pose],
    outgoing: bool,
    short: bool,
) -> Links:
    """Return links from any of `poses` to the lattice or, if not `outgoing`, the other way.

    `short` links go only to the nodes around the pose.
    """
    tries = _tries(driver, lattice, poses, outgoing)
    tries = tries[tries[:, 3] == 0] if short else tries
    costs, motions = on_terrain(
        space, lambda terrain: _steer(driver, terrain, lattice.nodes, tries, outgoing)
    )
    standing = lattice.moves.standing
    kept = [
        index
        for index in np.flatnonzero(costs < np.inf).tolist()
        if spans_are_clear(lattice.nodes, int(tries[index, 4]), standing[int(tries[index, 5])])
    ]
    tries, motions = tries[kept], motions[kept]
    states = tries[:, 5]
    if len(lattice.moves.forwards.first) > HEADINGS + 1:
        lengths = motions[:, ::-1, 0] if outgoing else motions[:, :, 0]
        at_lattice = lengths[np.arange(len(kept)), (abs(lengths) > 1e-7).argmax(axis=1)]
        states = states + HEADINGS * (at_lattice < 0)
    return Links(np.column_stack([tries[:, 4], states, costs[kept]]), tries[:, :3], motions)


def _tries(driver: Driver, lattice: Lattice, poses: Sequence[Pose], outgoing: bool) -> Floats:
    """Return rows of (x, y, yaw, distance, node, heading) for states that motions come near."""
    drive, is_free = driver.drive, len(poses) > 1
    scale = driver.world.body.outer if drive.turns_on_the_spot else drive.radius
    scale = max(scale, lattice.pitch)
    gears = (1, -1) if drive.reverses else (1 if outgoing else -1,)
    distances = {gear * scale * d for gear in gears for d in _DISTANCES[: 3 if is_free else None]}
    bends = (0,) if drive.turns_on_the_spot or is_free else (0, 0.8, -0.8)
    aims = np.array(
        [
            (*pose, distance, *moved(pose, (distance, bend * distance / scale, 0.0), 1.0))
            for pose in poses
            for distance in sorted(distances)
            for bend in bends
        ]
    )
    headings = np.argsort(-np.cos(aims[:, 6:] - YAWS), axis=1)[:, : 1 if is_free else 2]
    nodes = lattice.near(np.ascontiguousarray(aims[:, 4:6]))
    aim, corner, choice = np.indices((len(aims), 4, headings.shape[1])).reshape(3, -1)
    tries = np.column_stack([aims[aim, :4], nodes[aim, corner], headings[aim, choice]])
    return tries[tries[:, 4] >= 0]


@allocating_kernel
def _steer(
    driver: Driver, terrain: Terrain, nodes: Nodes, tries: Floats, outgoing: bool
) -> tuple[Floats, Floats]:
    """Return each try's cost, infinite if it is not clear, and its four motions."""
    costs, motions = np.full(len(tries), np.inf), np.zeros((len(tries), 4, 3))
    for index in range(len(tries)):
        pose, distance = row(tries, index), tries[index, 3]
        x, y = cell_of(nodes, int(tries[index, 4]))
        state = x + 0.5, y + 0.5, YAWS[int(tries[index, 5])]
        # A robot that can spin first gets clear along its own heading, as out of a dock.
        lead = distance if driver.drive.turns_on_the_spot else 0.0
        clear_of_it = moved(pose, (lead, 0.0, 0.0), 1.0)
        lead_row, first_row = (0, 1) if outgoing else (3, 0)
        motions[index, lead_row, 0] = lead if outgoing else -lead
        straight = motions[index, lead_row : lead_row + 1]
        origin = pose if outgoing else clear_of_it
        if lead and not can_drive(driver, origin, straight):
            continue
        ends = (clear_of_it, state) if outgoing else (state, clear_of_it)
        way, cost = best_way(driver, terrain, ends, (0, 0), np.inf, False)
        costs[index] = cost + floor_cost(terrain, origin, straight)
        for piece in range(3):
            put(motions[index], first_row + piece, row(way, piece))
    return costs, motions
