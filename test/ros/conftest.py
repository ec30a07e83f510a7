import sys

import pytest


@pytest.fixture
def parameters():
    return {}


@pytest.fixture
def sabotage():
    """Code that the node's process runs first, to plant a fault."""
    return ""


@pytest.fixture
def bare(tmp_path, parameters, sabotage):
    """A node with no map."""
    from node_session import CONFIG, Session

    from astar_planner.simulation.sandbox import NODE_COMMAND, planner_sandbox

    file = tmp_path / "node.log"
    # Values from a file win over those on the command line.
    arguments = [] if parameters else ["--params-file", str(CONFIG / "planner.yaml")]
    command = sys.executable, "-c", f"{sabotage}\n{NODE_COMMAND[-1]}"
    with (
        file.open("wb") as log,
        planner_sandbox(arguments, command, parameters=parameters, log=log) as client,
    ):
        yield Session(client, file.read_text)
    assert client.process.returncode == 0
    assert sabotage or "Traceback" not in file.read_text()


@pytest.fixture
def ros(bare):
    from node_session import DIVIDED

    bare.client.publish_first_map(DIVIDED)
    return bare


@pytest.fixture
def send_patch(bare):
    from node_session import PatchPublisher

    messages = pytest.importorskip("map_msgs.msg", reason="map_msgs is not generated")
    return PatchPublisher(bare, messages.OccupancyGridUpdate)
