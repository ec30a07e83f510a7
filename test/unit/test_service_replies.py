"""Replies to callers that are there, mixed with those to callers that have gone."""

import logging

import numpy as np
import pytest

from astar_planner.service import replies


class Reply:
    def __init__(self, number, *, is_awaited):
        self.number = number
        self.is_awaited = is_awaited
        self.attempts = 0

    def send(self):
        self.attempts += 1
        return self.is_awaited


def caller(first, count, *, is_awaited):
    return [Reply(number, is_awaited=is_awaited) for number in range(first, first + count)]


@pytest.fixture
def sender(monkeypatch):
    monkeypatch.setattr(replies, "HOLDING_SECONDS", 0.0)
    return replies.ReplySender(logging.getLogger("replies"))


def send_all(sender, outgoing):
    for reply in outgoing:
        sender.send(reply.number, reply.send)
    sender.tick()


def test_only_the_first_and_last_reply_to_a_departed_caller_are_tried(sender, caplog):
    departed = caller(1, 100, is_awaited=False)
    send_all(sender, departed)
    assert [reply.number for reply in departed if reply.attempts] == [1, 100]
    assert "Dropped 98 replies" in caplog.text


def test_a_caller_that_appears_late_gets_the_rest(sender):
    late = caller(2, 9, is_awaited=True)
    send_all(sender, [Reply(1, is_awaited=False), *late])
    assert [reply.attempts for reply in late] == [1] * 9


@pytest.mark.parametrize("departures", [1, 2, 3])
def test_every_awaited_reply_is_sent_once_however_callers_interleave(sender, departures):
    rng = np.random.default_rng(departures)
    for _ in range(1000):
        callers = [caller(*rng.integers(1, 12, 2), is_awaited=True) for _ in range(2)]
        first = rng.integers(1, 12)
        callers += [caller(first, rng.integers(1, 12), is_awaited=False) for _ in range(departures)]
        turns = rng.permutation([n for n, own in enumerate(callers) for _ in own])
        pending = [iter(own) for own in callers]
        send_all(sender, [next(pending[turn]) for turn in turns])
        assert {reply.attempts for reply in callers[0] + callers[1]} == {1}
