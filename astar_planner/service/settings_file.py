"""The planner's settings from one parameter file, ours or Nav2's, for use without a node."""

import logging
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from astar_planner.config import SETTINGS
from astar_planner.errors import InvalidInputError
from astar_planner.service.nav2_settings import is_nav2s, read_nav2_settings
from astar_planner.service.parameter_files import Section, read_sections, sections_for
from astar_planner.service.parameters import NODE_NAME, SERVER_NAME, SERVER_PARAMETERS, check_names

_log = logging.getLogger(__name__)


def read_parameter_file(
    path: Path, flags: Mapping[str, Any] | None = None, names: Collection[str] = SETTINGS
) -> dict[str, Any]:
    """Return values for `names`: `flags`, over the planner's own, all nodes' and Nav2's."""
    file = read_sections(path)
    has_nav2 = is_nav2s(file)
    our_names = (NODE_NAME,) if has_nav2 else (NODE_NAME, SERVER_NAME)

    def applies(section: Section) -> bool:
        return section.is_shared or section.pattern.split("/")[-1] in our_names

    sections = sections_for(NODE_NAME, [file], applies, known_to_apply=is_nav2s)
    own = [section for section in sections if not section.is_shared]
    shared = [section for section in sections if section.is_shared]
    if len(patterns := sorted({section.pattern for section in own})) > 1:
        raise InvalidInputError(f"{path} must be for one {NODE_NAME}, not {', '.join(patterns)}")
    given = {name: value for section in shared + own for name, value in section.values.items()}
    own_names = {name for section in own for name in section.values}
    try:
        ignored = check_names(given, SERVER_PARAMETERS, meant_for_us=own_names)
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from None
    if ignored:
        _log.warning("%s: ignoring unknown parameters: %s", path, ", ".join(ignored))
    given |= flags or {}
    if has_nav2:
        nav2 = read_nav2_settings([file], "/", given)
        _log.warning("%s", nav2.summary())
        given |= nav2.values
    return {name: value for name, value in given.items() if name in names}
