"""The user's files that a worker process reads."""

import importlib.util
import os
import site
import sys
import sysconfig
from contextlib import suppress
from typing import Any

INSTALLED = (sysconfig.get_paths()["stdlib"], *site.getsitepackages(), site.getusersitepackages())
OURS = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
SYSTEM = ("/proc/", "/sys/", "/dev/")


def stamp(path: str) -> tuple[int, ...]:
    """Changes whenever the file is written, replaced or removed."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Reads:
    """Records what this process reads from now on. That cannot be undone, so it is for workers."""

    def __init__(self) -> None:
        self.files: dict[str, tuple[int, ...]] = {}
        sys.addaudithook(self._audit)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(args[0], int) or args[2] & (os.O_WRONLY | os.O_RDWR):
            return
        with suppress(OSError, ValueError):
            path = os.path.abspath(os.fsdecode(args[0]))
            if not path.startswith((*INSTALLED, OURS, *SYSTEM)):
                path = importlib.util.source_from_cache(path) if path.endswith(".pyc") else path
                self.files.setdefault(path, stamp(path))

    def changed(self) -> bool:
        return any(stamp(path) != then for path, then in list(self.files.items()))
