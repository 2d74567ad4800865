"""Lets long work in the daemon's threads pause for quick questions.

A quick question lets go of the GIL hundreds of times, in numpy and in system calls. Beside a busy thread it would wait
a whole switch interval to get it back each time, and take twenty times as long.
"""

import threading
import time
from collections import deque
from collections.abc import Callable

_PAUSE_SECONDS = 0.05
_SLICE_SECONDS = 0.01  # Of CPU between two full pauses, so that a stream of questions starves nothing.
_BUSY_TURNS, _BUSY_SECONDS = 6, 3


class _Thread(threading.local):
    pauses_after = 0.0  # Its CPU time. A thread that no one has given an allowance is doing background work.
    end_turn: Callable[[], None] | None = None


this_thread = _Thread()
no_turn_wanted = threading.Event()
no_turn_wanted.set()
_turns_begun = deque[float](maxlen=_BUSY_TURNS)


def begin_turn() -> None:
    no_turn_wanted.clear()
    _turns_begun.append(time.monotonic())


def is_answering() -> bool:
    """Whether questions keep coming."""
    return len(_turns_begun) == _BUSY_TURNS and time.monotonic() < _turns_begun[0] + _BUSY_SECONDS


def give_way() -> None:
    """Call it often in work that may be long, and not while holding a lock."""
    if no_turn_wanted.is_set() or time.thread_time() < this_thread.pauses_after:
        return
    if threading.current_thread() is not threading.main_thread() and not no_turn_wanted.wait(_PAUSE_SECONDS):
        this_thread.pauses_after = time.thread_time() + _SLICE_SECONDS


def give_up_turn() -> None:
    """Call it before waiting for another process."""
    end_turn, this_thread.end_turn = this_thread.end_turn, None
    if end_turn:
        end_turn()
