"""Exceptions as refusals, with the blame where it belongs."""

import traceback

from astar_planner.errors import ErrorCode, InvalidInputError, PlanningError
from astar_planner.service.interface import Log


def log_fault(log: Log, doing: str, error: BaseException) -> None:
    """Log an unexpected exception with its traceback."""
    trace = "".join(traceback.format_exception(error)).rstrip()
    log.error(f"Failed while {doing}:\n{trace}")


def refusal_for(error: Exception, doing: str) -> PlanningError:
    """Return the refusal for an exception that was raised while `doing` something."""
    if isinstance(error, PlanningError):
        return error
    if isinstance(error, InvalidInputError):
        return PlanningError(ErrorCode.INVALID_REQUEST, str(error))
    if isinstance(error, MemoryError):
        return PlanningError(ErrorCode.MEMORY_LIMIT, f"this computer ran out of memory {doing}")
    return PlanningError(
        ErrorCode.INTERNAL_ERROR,
        f"astar_planner failed while {doing}: {error!r}. This is our fault, not the caller's; "
        "please report it with the traceback in the log",
    )
