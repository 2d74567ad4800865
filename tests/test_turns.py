import contextlib
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import anyio
import pytest

from libucksd.base import priority
from libucksd.base import turns as turns_module
from libucksd.base.turns import Turns
from libucksd.base.worker import Worker, politely


@pytest.mark.anyio
async def test_a_slow_question_does_not_hold_up_the_next():
    turns, answered, order = Turns(), threading.Event(), []
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(turns.run, lambda: order.append("slow" if answered.wait(60) else "timed out"), 0)
        tasks.start_soon(turns.run, lambda: (order.append("quick"), answered.set()), 1)
    assert order == ["quick", "slow"]


@pytest.fixture
def endless_turns(monkeypatch):
    monkeypatch.setattr(turns_module, "_TURN_SECONDS", 60)
    return Turns()


@pytest.mark.anyio
async def test_waiting_for_a_worker_ends_the_turn(endless_turns):
    worker, answered = Worker(), threading.Event()
    with contextlib.closing(worker):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(endless_turns.run, lambda: (worker.call(60, abs, 1), answered.wait(30)), 0)
            with anyio.fail_after(20):
                await anyio.sleep(0.01)
                await endless_turns.run(answered.set, 1)
    assert answered.is_set()


@pytest.mark.anyio
async def test_background_work_pauses_for_a_turn_which_never_pauses_itself(endless_turns, monkeypatch):
    monkeypatch.setattr(priority, "_PAUSE_SECONDS", 60)
    order, has_passed = [], threading.Event()
    background = threading.Thread(target=lambda: (priority.give_way(), order.append("background"), has_passed.set()))

    def question():
        background.start()
        priority.give_way()
        has_passed.wait(0.2)
        order.append("question")

    await endless_turns.run(question, 0)
    await anyio.to_thread.run_sync(background.join)
    assert order == ["question", "background"]


@pytest.mark.anyio
async def test_a_turn_that_never_ends_starves_nothing(endless_turns):
    background = threading.Thread(target=priority.give_way)
    await endless_turns.run(lambda: (background.start(), background.join(30)), 0)
    assert not background.is_alive()


def test_a_worker_answers_on_its_side_line_during_a_long_call():
    worker = Worker()
    with contextlib.closing(worker), ThreadPoolExecutor(1) as pool:
        long_call = pool.submit(worker.call, 60, time.sleep, 60)
        worker.side_line.send(partial(abs, -7))
        assert worker.side_line.recv() == 7
        assert not long_call.done()
        worker.close()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a priority is the whole process's")
def test_polite_work_leaves_the_workers_own_priority():
    with contextlib.closing(Worker()) as worker:
        assert worker.call(60, politely, partial(os.sched_getscheduler, 0)) == os.SCHED_IDLE
        assert worker.call(60, os.sched_getscheduler, 0) == os.sched_getscheduler(0)


@pytest.mark.anyio
async def test_turns_go_by_arrival_and_one_that_is_cancelled_blocks_none(endless_turns):
    order, may_end = [], threading.Event()
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(endless_turns.run, may_end.wait, 0)
        for since in (3, 1, 2):
            tasks.start_soon(endless_turns.run, partial(order.append, since), since)
        await anyio.sleep(0.01)
        with anyio.move_on_after(0.01):
            await endless_turns.run(partial(order.append, "cancelled"), 0)
        may_end.set()
    assert order == [1, 2, 3]
    assert priority.no_turn_wanted.is_set()
