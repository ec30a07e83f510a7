"""The service as a node sees it: maps, goals and requests go in, and answers come out."""

import functools
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from astar_planner.config import PlannerConfig
from astar_planner.core.zone import Zone
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.planner import Planner
from astar_planner.service.active_goal import ActiveGoal
from astar_planner.service.dispatcher import Reply, RequestDispatcher
from astar_planner.service.inbox import Inbox
from astar_planner.service.interface import (
    ActionRequest,
    Answer,
    Channel,
    FramedPose,
    Host,
    Patch,
    PathCheck,
    Question,
    ServiceRequest,
    StampedGrid,
    Unreadable,
    Verdict,
)
from astar_planner.service.map_state import MapState
from astar_planner.service.preparation import BackgroundPreparation
from astar_planner.service.worker import Job, Worker

MAX_BACKLOG = 2000
TICK_SECONDS = 0.1
_RETRY_SECONDS = 1.0
_EASY_CELLS = 40_000


class PlanningService:
    """Plans on all that has arrived, or refuses while any of it is in doubt.

    One thread calls its methods, which return within milliseconds, and calls `tick` every
    `TICK_SECONDS`. It begins stopped. The map, the mask and the settings outlast a stop, and may
    change during one. Messages call the map's source `map_topic`.
    """

    def __init__(self, config: PlannerConfig, host: Host, map_topic: str = "map") -> None:
        self._host = host
        self._stopped = threading.Event()
        self._stopped.set()
        self._inbox = Inbox(config, host)
        self._maps = MapState(self._inbox, host, map_topic, self._on_change)
        self._dispatcher = RequestDispatcher(self._maps, host, self._stopped.is_set)
        self._preparation: BackgroundPreparation | None = None
        self._worker: Worker | None = None
        self._watch_is_due = False
        self._retry_at = 0.0

    @property
    def is_serving(self) -> bool:
        """Whether it is between `start` and `stop`."""
        return self._worker is not None

    def start(self) -> None:
        """Begin to serve, unless that has begun."""
        if self._worker is None:
            self._stopped.clear()
            self._preparation = BackgroundPreparation(self._host)
            self._maps.show_again()
            self._worker = Worker(self._routine, self._preparation, self._host.log)
            self._worker.run_routine()

    def stop(self) -> None:
        """Cancel all requests, end the active goal, withdraw the path, and end the threads."""
        if self._worker and self._preparation:
            self._stopped.set()
            self._worker.close()
            self._preparation.close()
            self._dispatcher.recorder.finish()
            self._worker = None
            self._preparation = None
            self._dispatcher.goal = None
            self._dispatcher.withdraw()

    def configure(self, config: PlannerConfig) -> None:
        """Take new settings, or raise `InvalidInputError` if they cannot work on the map."""
        self._inbox.put_config(config)
        self._catch_up_soon()

    def set_map(self, whole: StampedGrid | Unreadable) -> None:
        """Take a whole map."""
        self._inbox.put_map(whole)
        self._catch_up_soon()

    def forget_map(self) -> None:
        """Refuse requests until the next whole map, as the last one may be out of date."""
        self._inbox.drop_map()
        self._catch_up_soon()

    def add_patch(self, patch: Patch | Unreadable) -> None:
        """Take a change to part of the map."""
        self._inbox.put_patch(patch)
        self._catch_up_soon()

    def set_keepout(self, mask: StampedGrid | Unreadable) -> None:
        """Take a keepout mask in place of the last."""
        self._inbox.put_mask(mask)
        self._catch_up_soon()

    def set_zones(self, zones: Sequence[Zone]) -> None:
        """Take zones in the map's frame, in place of the last."""
        self._inbox.put_zones(tuple(zones))
        self._catch_up_soon()

    def record_refusals(self, folder: Path | None) -> None:
        """Save refusals in a folder from now on, or stop that."""
        self._dispatcher.recorder.folder = folder

    def set_goal(self, goal: FramedPose) -> None:
        """Make a goal the active one, unless the service is stopped."""
        if self._worker:
            self._dispatcher.goal = ActiveGoal(goal, self._host.frames)
            self._watch_is_due = True
            self._worker.run_routine(is_brief=self._is_easy())

    def submit(self, request: ServiceRequest | ActionRequest, reply: Reply) -> None:
        """Call `reply` once with the answer, from this thread or another."""
        # This thread must stay free to hear that an action is cancelled.
        is_brief = isinstance(request, ServiceRequest) and self._is_easy()
        job = functools.partial(self._dispatcher.serve, request, reply)
        if refusal := self._queue(job, is_brief=is_brief):
            reply(self.refuse(refusal, Question.of(request)))

    def check_path(self, check: PathCheck, reply: Callable[[Verdict], None]) -> None:
        """Call `reply` once with the verdict, from this thread or another."""
        if refusal := self._queue(lambda: reply(self._dispatcher.judge(check))):
            reply(refusal)

    def refuse(self, error: Exception, question: Question | None = None) -> Answer:
        """Report and return the refusal for an exception, such as one in making a reply."""
        answer = replace(self._dispatcher.refusal(error, "answering"), question=question)
        self._host.outputs.announce(answer, Channel.NOWHERE)
        return answer

    def tick(self) -> None:
        """Look after the active goal and the path, and try again what has failed."""
        if self._worker and (self._maps.is_behind or self._dispatcher.needs_watching):
            self._watch_is_due = True
            self._worker.run_routine()

    def _queue(self, job: Job, *, is_brief: bool = False) -> PlanningError | None:
        """Have a job run, or return why it will not be."""
        if self._worker is None:
            return PlanningError(ErrorCode.CANCELLED, "the planner is stopped")
        if self._worker.backlog >= MAX_BACKLOG:
            return PlanningError(ErrorCode.BUSY, f"{MAX_BACKLOG} requests are waiting; send fewer")
        self._worker.run(job, is_brief=is_brief)
        return None

    def _is_easy(self) -> bool:
        """Whether even a search of the whole map takes only milliseconds."""
        newest = self._inbox.map
        is_small = newest is None or newest.whole.grid.occupancy.size <= _EASY_CELLS
        return is_small and not self._inbox.config.heading_matters

    def _catch_up_soon(self) -> None:
        if self._worker:
            self._worker.run_routine()

    def _routine(self) -> None:
        if self._stopped.is_set():
            return
        if not self._maps.has_failed or time.monotonic() >= self._retry_at:
            self._maps.catch_up()
            self._retry_at = time.monotonic() + _RETRY_SECONDS
        # Replanning keeps to the ticks, however fast changes come.
        if self._watch_is_due:
            self._watch_is_due = False
            self._dispatcher.watch()

    def _on_change(self, planner: Planner, frame: str) -> None:
        if self._preparation:
            self._preparation.restart(planner, frame)
