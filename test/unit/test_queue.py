"""The bucket queue, against a sorted list."""

import math

import numba
import numpy as np
import pytest

from astar_planner.core.deadline import NEVER
from astar_planner.search import queue
from astar_planner.search.queue import BUCKETS, EMPTY, pop, push


@numba.njit
def _push(frontier, item, key, exact):
    push(frontier, item, key, exact)


@numba.njit
def take(frontier, limit):
    return pop(frontier, limit)


def filled(keys, width=1.0, exact=False):
    frontier = queue.new_queue()
    queue.reset(frontier, 0.0, width)
    for item, key in enumerate(keys):
        frontier = queue.with_room(frontier, NEVER)
        _push(frontier, item, float(key), exact)
    return frontier


def drained(frontier, limit=math.inf):
    return list(iter(lambda: take(frontier, float(limit)), EMPTY))


def test_an_empty_queue_has_no_item_and_an_infinite_front():
    assert drained(filled([])) == []
    assert queue.front(filled([])) == math.inf


@pytest.mark.parametrize("top", [10, BUCKETS, 100 * BUCKETS])
def test_items_come_out_once_each_and_at_most_a_bucket_early(top):
    keys = np.random.default_rng(0).uniform(0, top, 10_000)
    order = drained(filled(keys))
    assert sorted(order) == list(range(len(keys)))
    assert (np.maximum.accumulate(keys[order]) - keys[order]).max() < 1


def test_exact_items_come_out_in_order():
    keys = np.random.default_rng(1).uniform(0, 3, 500)
    assert drained(filled(keys, exact=True)) == np.argsort(keys).tolist()


def test_a_bucket_is_last_in_first_out():
    assert drained(filled([5.1, 5.9, 5.5])) == [2, 1, 0]


def test_nothing_at_or_past_the_limit_comes_out():
    assert drained(filled([1, 2.2, 2.7, 3, 1e9]), limit=2.5) == [0, 1]


def test_the_front_is_at_most_a_bucket_under_the_least_key():
    assert 7.2 - 0.5 < queue.front(filled([30, 7.2, 1e9], width=0.5)) <= 7.2


def test_entries_are_used_again():
    frontier = filled([])
    for key in range(10_000):
        _push(frontier, key, float(key), False)
        assert take(frontier, math.inf) == key
    assert len(queue.with_room(frontier, NEVER).entries) == len(queue.new_queue().entries)
