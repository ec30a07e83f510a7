"""The nodes in processes of their own, with all traffic on loopback."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from typing import IO, Any

from astar_planner.simulation.client import Client

NODE_COMMAND = (sys.executable, "-c", "import astar_planner.ros.main as m; m.planner_node()")
SIMULATOR_COMMAND = (
    sys.executable,
    "-c",
    "import astar_planner.simulation.main as m; m.simulator_node()",
)
_PATIENCE_AT_EXIT = 20.0


def stay_on_loopback() -> None:
    """Confine this process and its children to loopback and a domain of their own."""
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(1 + os.getpid() % 100)
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY"):
        os.environ.pop(name, None)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"  # later releases warn that it is deprecated


@contextmanager
def planner_sandbox(
    ros_args: Sequence[str] = (),
    command: Sequence[str] = NODE_COMMAND,
    parameters: dict[str, Any] | None = None,
    log: IO[bytes] | None = None,
) -> Iterator[Client]:
    """Start a planner node, yield a client once it serves, and stop both afterwards.

    Each sandbox has a namespace of its own, so two never hear each other.
    """
    stay_on_loopback()
    namespace = f"/sandbox_{os.getpid()}_{time.monotonic_ns()}"
    with (
        _running([*command, "--ros-args", *ros_args], namespace, parameters or {}, log) as process,
        closing(Client(process, namespace)) as client,
    ):
        client.wait(client.get_plan.service_is_ready)
        yield client


def simulator(
    client: Client, parameters: dict[str, Any]
) -> AbstractContextManager[subprocess.Popen[bytes]]:
    """Run a simulator in a client's namespace."""
    command = [*SIMULATOR_COMMAND, "--ros-args", "--log-level", "warn"]
    return _running(command, client.node.get_namespace(), parameters, log=None)


@contextmanager
def _running(
    command: list[str], namespace: str, parameters: dict[str, Any], log: IO[bytes] | None
) -> Iterator[subprocess.Popen[bytes]]:
    for rule in (f"__ns:={namespace}", "/clock:=clock", "/tf:=tf", "/tf_static:=tf_static"):
        command += ["-r", rule]
    for name, value in parameters.items():
        # ROS reads each value as YAML, in which JSON's quoting keeps any text as it is.
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    with subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(_PATIENCE_AT_EXIT)
            finally:
                process.kill()
