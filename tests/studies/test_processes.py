import ctypes
import os
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from asymptotics.errors import InputError
from asymptotics.studies.processes import OutOfTime, WorkerDied, streamed


def once(function, *args):
    def call():
        yield function(*args)

    (result,) = streamed(call, seconds=20)
    return result


def test_items_come_back_and_the_worker_is_reused():
    assert list(streamed(lambda k: iter(range(k)), 3, seconds=5)) == [0, 1, 2]
    assert once(os.getpid) == once(os.getpid) != os.getpid()


def test_exceptions_warnings_and_prints_come_back(capsys):
    def work():
        print("hello")
        warnings.warn("careful", RuntimeWarning, stacklevel=1)
        raise InputError("bad input")

    with pytest.warns(RuntimeWarning, match="careful"), pytest.raises(InputError, match="bad in"):
        once(work)
    assert capsys.readouterr().out == "hello\n"


def test_a_c_call_is_stopped_and_earlier_items_are_kept():
    def work():
        yield os.getpid()
        yield 9 ** (9**9 + len(""))

    items = streamed(work, seconds=0.2)
    pid = next(items)
    with pytest.raises(OutOfTime):
        next(items)
    assert not psutil.pid_exists(pid)


def test_waiting_is_not_charged():
    assert list(streamed(lambda: [time.sleep(0.3)], seconds=0.1)) == [None]


@pytest.mark.parametrize(
    ("death", "cause"),
    [(lambda: ctypes.string_at(0), "SIGSEGV"), (lambda: os._exit(3), "exit code 3")],
)
def test_a_death_is_named(death, cause):
    with pytest.raises(WorkerDied, match=cause):
        once(death)
    assert once(abs, -1) == 1


def test_closing_early_stops_the_work():
    items = streamed(lambda: iter(os.getpid, 0), seconds=20)
    pid = next(items)
    items.close()
    assert not psutil.pid_exists(pid)


def test_threads_and_workers_can_have_workers():
    def nested(k):
        return next(streamed(lambda: [k * k], seconds=5))

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda k: once(nested, k), range(4))) == [0, 1, 4, 9]


def test_a_reused_worker_is_never_stale(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 22):
        (tmp_path / "edited_helper.py").write_text(f"VALUE = {value}")
        assert once(lambda: __import__("edited_helper").VALUE) == value
    for value in "ab":
        monkeypatch.setenv("SOME_SETTING", value)
        assert once(os.getenv, "SOME_SETTING") == value
    monkeypatch.chdir(tmp_path)
    assert once(os.getcwd) == os.getcwd()


@pytest.mark.parametrize("start", ["streamed(work, seconds=99)", "Worker.forked(work).items()"])
def test_no_worker_outlives_a_killed_parent(start):
    script = f"""
import os
from asymptotics.studies.processes import Worker, streamed
def work():
    yield os.getpid()
    yield 9 ** (9**9 + len(""))
for pid in {start}:
    print(pid, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        parent.communicate(timeout=10)  # the pipe closes once all who share it have ended
    time.sleep(0.1)
    assert not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE
