"""Map files."""

import os
from pathlib import Path

from astar_planner.core.grid_map import GridMap
from astar_planner.maps.map_server import read_map_server
from astar_planner.maps.moving_ai import read_moving_ai


def load_map(path: str | os.PathLike[str], *, exact: bool = False) -> GridMap:
    """Read a map_server YAML file with its image, or a Moving AI `.map` file.

    Args:
        path: The file. `~` stands for the home folder.
        exact: Read a YAML file just as map_server does, even where its `free_thresh` turns the
            map saver's grey for unknown space into free floor.

    Raises:
        ValueError: The file is missing or malformed. The message names it and the fault.
    """
    file = Path(path).expanduser()
    try:
        if file.suffix.lower() == ".map":
            return read_moving_ai(file)
        return read_map_server(file, exact)
    except OSError as error:
        raise ValueError(f"{file}: {error.strerror}") from error
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from error
