"""A time limit on symbolic work, in any thread and on any platform."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from asymptotics.errors import InputError


class OutOfTime(BaseException):
    """Not an Exception, so that no library's `except Exception` can swallow it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise OutOfTime at the first Python call after the thread has worked for `seconds`."""
    if not seconds > 0:
        raise InputError(f"the time limit must be a positive number of seconds, not {seconds}")
    deadline, before, calls = time.thread_time() + seconds, sys.gettrace(), 0

    def watch(*_: Any) -> None:
        nonlocal calls
        if calls % 256 == 0 and time.thread_time() >= deadline:
            raise OutOfTime
        calls += 1

    sys.settrace(watch)
    try:
        yield
    finally:
        fired = sys.gettrace() is not watch
        sys.settrace(before)
        if fired:  # a bare `except:` in a library may have swallowed or replaced it
            raise OutOfTime
