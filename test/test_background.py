import threading

from astar_planner.ros.background import Background


def test_a_job_waits_for_requests_and_gives_way_to_a_newer_one():
    events, began, ended = [], threading.Event(), threading.Event()

    def endless(cancelled):
        began.set()
        while not cancelled():
            pass
        events.append("dropped")

    background = Background(events.append)
    with background.paused():
        background.start(endless)
        assert not began.wait(0.1)
    assert began.wait(30)
    with background.paused():
        background.start(lambda _: events.append("never wanted"))
        background.start(lambda _: events.append("newest") or ended.set())
    assert ended.wait(30)
    background.close()
    assert events == ["dropped", "newest"]
