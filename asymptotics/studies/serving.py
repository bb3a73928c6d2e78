"""What runs inside a worker process. `processes` is the other end.

A request is the caller's surroundings, then a pickled (function, args). Each reply is a pickled
(kind, value, CPU seconds that the call has used).
"""

import faulthandler
import importlib
import io
import os
import pickle
import signal
import sys
import threading
import time
import traceback
import warnings
from contextlib import suppress
from multiprocessing import connection
from typing import Any

import cloudpickle

from asymptotics.studies.inputs import Reads

IDLE = 300  # seconds after which a worker that nobody holds gives back its memory

reads: Reads | None = None  # set in a worker
held: Any = None  # what a pool has given this worker to keep between calls
_server: "_Server"


class WorkerTraceback(Exception):
    """The cause attached to an exception from a worker, to show where it was raised there."""


def main(handle: int) -> None:
    serve(getattr(connection, "PipeConnection", connection.Connection)(handle))


def emit(item: Any) -> None:
    """Send an item as if the call had yielded it, from a callback that cannot."""
    _server.send("item", item)


def serve(parent: connection.Connection, inherited: Any = None) -> None:
    """Answer requests until the parent hangs up. A fork's first call is the one it `inherited`."""
    global reads, _server
    signal.signal(signal.SIGINT, lambda *_: None)  # the parent decides what Ctrl-C stops
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.set_wakeup_fd(-1)
    faulthandler.disable()
    _server = server = _Server(parent)
    place = None
    reads = Reads(server.send)
    sys.stdout, sys.stderr = _Output(server, "stdout"), _Output(server, "stderr")
    if inherited:
        server.answer(inherited)
    with suppress(EOFError, OSError):
        while held or parent.poll(IDLE):
            surroundings, request = parent.recv(), parent.recv_bytes()
            if surroundings:
                if reads.outdated() or (reads.files and place != surroundings):
                    os._exit(0)
                place = folder, sys.path[:], sys.argv[:] = surroundings
                reads.inputs = None
                os.chdir(folder)
                importlib.invalidate_caches()
                warnings.resetwarnings()  # the parent's filters decide
            server.answer(request)


class _Server:
    def __init__(self, parent: connection.Connection) -> None:
        self.parent, self.lock, self.start = parent, threading.RLock(), 0.0
        self.pid = os.getpid()

    def send(self, kind: str, value: Any) -> None:
        if os.getpid() == self.pid:  # a process that the user's code forked keeps off the pipe
            message = cloudpickle.dumps((kind, value, time.process_time() - self.start))
            with self.lock:
                self.parent.send_bytes(message)

    def answer(self, request: Any) -> None:
        def warn(text: Any, category: Any, file: str, line: int, *_: Any, **__: Any) -> None:
            self.send("warning", (str(text), category, file, line))

        warnings.showwarning = warn  # type: ignore[assignment]
        try:
            function, args = pickle.loads(request) if isinstance(request, bytes) else request
            self.start = time.process_time()
            self.send("started", (self.pid, self.start))
            for item in function(*args):
                self.send("item", item)
        except BaseException as error:
            self.send("raised", (_portable(error), traceback.format_exc()))
        else:
            self.send("done", None)


def _portable(error: BaseException) -> BaseException:
    try:
        pickle.loads(cloudpickle.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error


class _Output(io.TextIOBase):
    """Prints through the parent, whose streams may be a notebook's cell or redirected."""

    encoding = "utf-8"

    def __init__(self, server: _Server, name: str) -> None:
        self.server, self.name = server, name

    @property
    def buffer(self) -> Any:
        return open(self.fileno(), "wb", buffering=0, closefd=False)

    def fileno(self) -> int:
        return 1 if self.name == "stdout" else 2

    def write(self, text: str) -> int:
        if os.getpid() == self.server.pid:
            self.server.send(self.name, text)
        else:
            os.write(self.fileno(), text.encode(errors="replace"))
        return len(text)
