"""The `simulator_node` executable."""

from astar_planner.ros.main import MakeNode, run_node


def simulator_node() -> None:
    """Run the simulator."""
    run_node(_load_simulator_node)


def _load_simulator_node() -> MakeNode:
    from astar_planner.simulation.node import SimulatorNode

    return SimulatorNode
