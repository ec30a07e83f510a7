"""Start the given node executable on loopback, and print the ends of its answer to `get_plan`."""

import sys

from astar_planner.maps.office import office
from astar_planner.ros.messages import poses_from
from astar_planner.simulation.sandbox import planner_sandbox

with planner_sandbox(command=sys.argv[1:], log=sys.stderr.buffer) as client:
    client.publish_first_map(office())
    poses = poses_from(client.plan((1.2, 1.2), (14.6, 8.8)))
print(poses[[0, -1], :2].round(2).tolist(), client.process.returncode)
