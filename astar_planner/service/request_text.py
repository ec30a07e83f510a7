"""A refused request in words, for the log and the diagnostics."""

from astar_planner.service.interface import FramedPose, Question

_MOST_WAYPOINTS = 10


def request_values(question: Question, map_description: str) -> dict[str, str | None]:
    """Return the parts of a request by their names. Those that it lacks are None."""
    waypoints = question.goals[:-1]
    listed = [_written(waypoint) for waypoint in waypoints[:_MOST_WAYPOINTS]]
    if len(waypoints) > _MOST_WAYPOINTS:
        listed.append(f"{len(waypoints) - _MOST_WAYPOINTS} more")
    return {
        "start": _written(question.start) if question.start else "the robot's pose",
        "waypoints": ", ".join(listed) or None,
        "goal": _written(question.goals[-1]) if question.goals else "no goal",
        "tolerance": None if question.tolerance is None else f"{question.tolerance:g}",
        "map": map_description or None,
    }


def request_in_words(question: Question, map_description: str) -> str:
    """Return a request as a sentence."""
    values = request_values(question, map_description)
    phrases = {
        "start": "from {}",
        "waypoints": "by way of {}",
        "goal": "to {}",
        "tolerance": "within {} m",
        "map": "on a map of {}",
    }
    words = (phrase.format(values[name]) for name, phrase in phrases.items() if values[name])
    return f"The request was {' '.join(words)}"


def _written(end: FramedPose) -> str:
    numbers = ", ".join(f"{round(value, 4):.10g}" for value in end.pose)
    return f"({numbers}) in {end.frame!r:.80}"
