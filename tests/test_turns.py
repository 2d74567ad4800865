import threading

import anyio
import pytest

from libucksd.base.turns import Turns


@pytest.mark.anyio
async def test_a_slow_question_does_not_hold_up_the_next():
    turns, answered, order = Turns(), threading.Event(), []
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(turns.run, lambda: order.append("slow" if answered.wait(60) else "timed out"))
        tasks.start_soon(turns.run, lambda: (order.append("quick"), answered.set()))
    assert order == ["quick", "slow"]
