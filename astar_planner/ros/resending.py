"""Having Fast DDS resend a lost message at once.

A large grid can overflow its shared memory, which loses the reply that is sent next. A reader
learns of a loss from the writer's heartbeat, and by default that comes every 3 s.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rclpy.action

# The variable that names a file of profiles, and our file, for Fast DDS 2 and 3.
_BEFORE_KILTED = "FASTRTPS_DEFAULT_PROFILES_FILE", "fast_dds_2.xml"
_SINCE_KILTED = "FASTDDS_DEFAULT_PROFILES_FILE", "fast_dds_3.xml"


@contextmanager
def quick_resending() -> Iterator[None]:
    """Give the first node made in the block quick heartbeats, unless the user has a profile.

    They are sent only while a message is unacknowledged. Other middlewares ignore this.
    """
    if os.environ.get(_BEFORE_KILTED[0]) or os.environ.get(_SINCE_KILTED[0]):
        yield
        return
    is_since_kilted = hasattr(rclpy.action.ActionServer, "configure_introspection")
    variable, name = _SINCE_KILTED if is_since_kilted else _BEFORE_KILTED
    os.environ[variable] = str(Path(__file__).with_name(name))
    try:
        yield
    finally:
        del os.environ[variable]
