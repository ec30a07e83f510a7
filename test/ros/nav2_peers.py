"""The other ends of planner_server's interfaces, over real DDS: a manager and a global costmap."""

import array
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
from bond.msg import Status
from geometry_msgs.msg import PolygonStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from map_msgs.msg import OccupancyGridUpdate
from nav2_msgs.srv import GetCostmap
from nav_msgs.msg import OccupancyGrid
from node_session import Session, message_of

from astar_planner.ros.topics import LATCHED
from astar_planner.simulation.sandbox import planner_sandbox

SERVER_COMMAND = sys.executable, "-c", "import astar_planner.ros.main as m; m.planner_server()"


@contextmanager
def running_server(folder, *texts):
    """Yield a session with a planner_server that has a parameter file for each text."""
    arguments = []
    for number, text in enumerate(texts):
        (folder / f"{number}.yaml").write_text(text)
        arguments += ["--params-file", str(folder / f"{number}.yaml")]
    file = folder / "server.log"
    with file.open("wb") as log, planner_sandbox(arguments, SERVER_COMMAND, log=log) as client:
        yield Session(client, file.read_text, "planner_server")
    assert client.process.returncode == 0
    assert "Traceback" not in file.read_text()


@contextmanager
def restarted(ros, meanwhile):
    """End a session's server, and run another like it until the block ends."""
    first = ros.client.process
    first.terminate()
    first.wait()
    deadline = time.monotonic() + 30
    while ros.client.get_plan.service_is_ready():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    meanwhile()
    with subprocess.Popen(first.args) as second:
        ros.client.process = second
        try:
            yield
        finally:
            second.terminate()


class Manager:
    """`beats` holds the bond messages."""

    def __init__(self, ros):
        self.ros = ros
        self.beats = []
        self._change = ros.node.create_client(ChangeState, "planner_server/change_state")
        self._get = ros.node.create_client(GetState, "planner_server/get_state")
        ros.node.create_subscription(Status, "bond", self.beats.append, 100)
        ros.wait(self._change.service_is_ready)
        self.state()  # by its answer, the node has discovered the other client too

    def state(self):
        return self.ros.client.call(self._get, GetState.Request()).current_state.label

    def change(self, name):
        transition = Transition(id=getattr(Transition, f"TRANSITION_{name.upper()}"))
        reply = self._change.call_async(ChangeState.Request(transition=transition))
        self.ros.client.wait(reply.done)
        return reply.result().success

    def start_up(self):
        assert self.change("configure")
        assert self.change("activate")


class Costmap:
    """Like Nav2's, it latches one whole map, and after that sends only patches."""

    def __init__(self, ros, grid):
        self.cells = grid.occupancy.copy()
        self.fetches = 0
        self.is_cleared = False  # for one fetch
        self._grid = grid
        self._node = node = ros.node
        self._wholes = node.create_publisher(OccupancyGrid, "global_costmap/costmap", LATCHED)
        self._patches = node.create_publisher(
            OccupancyGridUpdate, "global_costmap/costmap_updates", LATCHED
        )
        self._service = node.create_service(GetCostmap, "global_costmap/get_costmap", self._serve)
        footprints = node.create_publisher(PolygonStamped, "global_costmap/published_footprint", 1)
        self._timer = node.create_timer(0.05, lambda: footprints.publish(PolygonStamped()))
        self._wholes.publish(self._stamped(message_of(grid)))

    def patch(self, x, y, cells):
        height, width = cells.shape
        self.cells[y : y + height, x : x + width] = cells
        message = OccupancyGridUpdate(x=x, y=y, width=width, height=height)
        message.data = array.array("b", cells.ravel().tolist())
        self._patches.publish(self._stamped(message))

    def vanish(self):
        self._node.destroy_timer(self._timer)
        self._node.destroy_service(self._service)
        self._node.destroy_publisher(self._wholes)
        self._node.destroy_publisher(self._patches)

    def _stamped(self, message):
        message.header.frame_id = "map"
        message.header.stamp = self._node.get_clock().now().to_msg()
        return message

    def _serve(self, _, response):
        self.fetches += 1
        costmap = self._stamped(response.map)
        costmap.metadata.resolution = self._grid.resolution
        costmap.metadata.size_y, costmap.metadata.size_x = self.cells.shape
        costs = np.select([self.cells == 100, self.cells == 99, self.cells == -1], [254, 253, 255])
        if self.is_cleared:
            costs[:] = 0
        self.is_cleared = False
        costmap.data = array.array("B", costs.astype(np.uint8).tobytes())
        return response
