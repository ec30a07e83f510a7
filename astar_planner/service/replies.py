"""Replies to callers that may have gone.

Each reply to a departed caller makes Fast DDS wait 0.1 s for it to appear, and nothing else runs
meanwhile. rclpy does not say who sent a request, but each caller numbers its own. So once a reply
has failed, those that continue its numbers are held back. Later they are tried from the last one
down, which finds any that belong to a caller that is still there, and the rest are dropped.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable

from astar_planner.service.interface import Log

HOLDING_SECONDS = 1.0
Send = Callable[[], bool]
"""Sends a reply, and returns whether its caller was there."""


class ReplySender:
    """Sends the replies of one service, from any thread. Call `tick` several times a second."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._next_of_absent_callers: Counter[int] = Counter()
        self._held: defaultdict[int, list[Send]] = defaultdict(list)
        self._release_at: float | None = None
        self._lock = threading.Lock()

    def send(self, sequence_number: int, send: Send) -> None:
        """Send or hold the reply to the request that its caller gave that number."""
        with self._lock:
            self._send_or_hold(sequence_number, send)

    def _send_or_hold(self, sequence_number: int, send: Send) -> None:
        expected = self._next_of_absent_callers
        if expected[sequence_number]:
            self._held[sequence_number].append(send)
            expected[sequence_number] -= 1
            expected[sequence_number + 1] += 1
        elif not send():
            if self._release_at is None:
                self._release_at = time.monotonic() + HOLDING_SECONDS
            # If this is the absent caller's, a held one of the same number was someone else's.
            if not self._send_down_from(sequence_number):
                expected[sequence_number + 1] += 1

    def tick(self) -> None:
        """Send or drop what has been held long enough."""
        if self._release_at is not None and time.monotonic() >= self._release_at:
            with self._lock:
                self._release()

    def _release(self) -> None:
        for next_number in sorted(+self._next_of_absent_callers, reverse=True):
            self._send_down_from(next_number - 1)
        if dropped := sum(map(len, self._held.values())):
            self._log.warning(f"Dropped {dropped} replies to a caller that has gone")
        self._next_of_absent_callers.clear()
        self._held.clear()
        self._release_at = None

    def _send_down_from(self, sequence_number: int) -> bool:
        """Send held replies for as long as they find a caller, and return whether any did."""
        number = sequence_number
        while self._send_held(number):
            number -= 1
        return number < sequence_number

    def _send_held(self, sequence_number: int) -> bool:
        """Send all the held replies of a number, and return whether any caller was there."""
        outcomes = [send() for send in self._held.pop(sequence_number, ())]
        return any(outcomes)
