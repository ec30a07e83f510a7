"""Saving refusals in the background, for `astar_planner replay`."""

import math
import re
import shlex
import shutil
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from astar_planner.core.units import MapEnd
from astar_planner.errors import ErrorCode, PlanningError
from astar_planner.planner import Planner
from astar_planner.service.faults import log_fault
from astar_planner.service.interface import Answer, Log
from astar_planner.service.records import Record, RecordedRequest, refusal_fields, write_record

MOST_RECORDS = 100
REPEAT_SECONDS = 3600.0
SAME_PLACE_METRES = 0.5
# Each holds on to a map, so more than these are dropped.
_MOST_WAITING = 4
_RECORD_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d{6}\.\d{6}Z_[A-Z_]+")
_UNFINISHED = ".unfinished"
_WORTH_A_REPLAY = (
    ErrorCode.START_OUTSIDE_MAP,
    ErrorCode.GOAL_OUTSIDE_MAP,
    ErrorCode.START_OCCUPIED,
    ErrorCode.GOAL_OCCUPIED,
    ErrorCode.NO_VALID_PATH,
    ErrorCode.TIMEOUT,
    ErrorCode.MEMORY_LIMIT,
    ErrorCode.INTERNAL_ERROR,
)


class _Seen(NamedTuple):
    """What makes two refusals the same, although the map or the robot may have twitched."""

    kind: tuple[object, ...]
    places: list[MapEnd]
    at: float

    def repeats(self, earlier: "_Seen") -> bool:
        if self.kind != earlier.kind or self.at - earlier.at > REPEAT_SECONDS:
            return False
        pairs = zip(self.places, earlier.places, strict=True)
        return all(math.dist(a[:2], b[:2]) <= SAME_PLACE_METRES for a, b in pairs)


class Recorder:
    """Keeps the newest `MOST_RECORDS` refusals as folders in `folder`, unless that is None."""

    def __init__(self, log: Log) -> None:
        self.folder: Path | None = None
        self._log = log
        self._seen: deque[_Seen] = deque(maxlen=MOST_RECORDS)
        self._room = threading.Semaphore(_MOST_WAITING)
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="recording")
        self._last_trouble = ""

    def consider(self, answer: Answer, planner: Planner) -> None:
        """Have an answer saved, if it is a new refusal. The planner must be as it was asked."""
        folder = self.folder
        error = answer.outcome
        question = answer.question
        if not (folder and isinstance(error, PlanningError) and error.code in _WORTH_A_REPLAY):
            return
        if not (question and question.start and question.is_all_in(answer.frame)):
            return
        goals = [goal.pose for goal in question.goals]
        tolerance = planner.config.tolerance if question.tolerance is None else question.tolerance
        places = [question.start.pose, *goals, *([error.place] if error.place else [])]
        kind = folder, error.code, error.cause, len(places), planner.config, tolerance
        seen = _Seen(kind, places, time.monotonic())
        if any(map(seen.repeats, list(self._seen))) or not self._room.acquire(blocking=False):
            return
        try:
            now = datetime.now(timezone.utc)
            request = RecordedRequest(
                time=now.isoformat(timespec="seconds"),
                frame=answer.frame,
                start=tuple(map(float, question.start.pose)),
                goals=[tuple(map(float, goal)) for goal in goals],
                tolerance=float(tolerance),
                **refusal_fields(error),
            )
            record = Record(request, planner.grid, planner.keepout, planner.zones, planner.config)
            self._seen.append(seen)
            name = f"{now:%Y-%m-%dT%H%M%S.%f}Z_{error.code}"
            self._thread.submit(self._save, folder / name, record, seen)
        except BaseException:
            self._room.release()
            raise

    def finish(self) -> None:
        """Wait until all that is waiting has been saved."""
        self._thread.submit(lambda: None).result()

    def _save(self, target: Path, record: Record, seen: _Seen) -> None:
        draft = target.with_name(target.name + _UNFINISHED)
        try:
            draft.mkdir(parents=True)
            write_record(draft, record)
            draft.rename(target)
            self._last_trouble = ""
            self._log.info(
                f"To repeat that refusal: astar_planner replay {shlex.quote(str(target))}"
            )
            _remove_the_oldest(target.parent)
        except OSError as error:
            with suppress(ValueError):
                self._seen.remove(seen)  # so that it is recorded once there is room
            if (trouble := error.strerror or str(error)) != self._last_trouble:
                self._last_trouble = trouble
                self._log.error(f"Cannot record refusals in {target.parent}: {trouble}")
        except Exception as error:
            log_fault(self._log, "recording a refusal", error)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            self._room.release()


def _remove_the_oldest(folder: Path) -> None:
    """Touch only folders with just our names, so that a record which was renamed is kept."""
    ours = (p for p in folder.iterdir() if _RECORD_NAME.fullmatch(p.name.removesuffix(_UNFINISHED)))
    for old in sorted(ours, key=lambda path: (path.stat().st_mtime_ns, path.name))[:-MOST_RECORDS]:
        shutil.rmtree(old, ignore_errors=True)
