import pytest
from service_rig import DIVIDED, SECOND, Rig

from astar_planner.service.interface import StampedGrid


@pytest.fixture
def rig():
    """A running service that has a map."""
    rig = Rig()
    rig.service.start()
    rig.service.set_map(StampedGrid(DIVIDED, stamp=1000 * SECOND))
    rig.tick()
    yield rig
    rig.service.stop()
