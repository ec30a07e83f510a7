import pytest


@pytest.fixture
def parameters():
    return {}


@pytest.fixture
def bare(tmp_path, parameters):
    """A node with no map. ROS is imported only here, so that the other tests run without it."""
    from node_session import CONFIG, Session

    from astar_planner.ros.sandbox import planner_sandbox

    file = tmp_path / "node.log"
    # Values from a file win over those on the command line.
    arguments = [] if parameters else ["--params-file", str(CONFIG / "planner.yaml")]
    with (
        file.open("wb") as log,
        planner_sandbox(arguments, parameters=parameters, log=log) as client,
    ):
        yield Session(client, file.read_text)
    assert client.process.returncode == 0
    assert "Traceback" not in file.read_text()


@pytest.fixture
def ros(bare):
    from node_session import DIVIDED

    bare.client.publish_first_map(DIVIDED)
    return bare
