"""What a worker process reads of the user's: files, environment variables and modules."""

import importlib.util
import os
import site
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FrameType, ModuleType
from typing import Any, Literal

INSTALLED = (
    sysconfig.get_paths()["stdlib"],
    *site.getsitepackages(),
    site.getusersitepackages(),
    "<frozen",
)
OURS = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
SYSTEM = ("/proc/", "/sys/", "/dev/")
SOURCE_READERS = ("linecache", "tokenize", "importlib.metadata")  # for tracebacks and versions

# An attribute is named "module:name". An output is a file that the trial itself writes.
Input = tuple[Literal["file", "variable", "attribute", "output"], str]

_imported: dict[str, tuple[Any, tuple[int, ...]]] = {}


def stamp(path: str) -> tuple[int, ...]:
    """Changes whenever the file is written, replaced or removed."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_users(module: Any) -> bool:
    file = isinstance(module, ModuleType) and vars(module).get("__file__")
    return isinstance(file, str) and not file.startswith((*INSTALLED, OURS))


@contextmanager
def importing_for_trial() -> Iterator[None]:
    """Note the user's modules that are imported here only so that they can be digested."""
    before = set(sys.modules)
    try:
        yield
    finally:
        for name in sys.modules.keys() - before:
            if is_users(module := sys.modules.get(name)):
                _imported[name] = module, stamp(vars(module)["__file__"])


def forget_edited_imports() -> None:
    """The user never imported those, and so would not think to reload them."""
    if any(stamp(vars(module)["__file__"]) != then for module, then in _imported.values()):
        for name in list(_imported):
            module = _imported[name][0]
            if sys.modules.get(name) is module and vars(module)["__file__"].endswith(".py"):
                del sys.modules[name]
                package, _, child = name.rpartition(".")
                getattr(sys.modules.get(package), "__dict__", {}).pop(child, None)
        _imported.clear()


class Reads:
    """Records what this process reads from now on. That cannot be undone, so it is for workers."""

    def __init__(self, importing: Callable[[str], None]) -> None:
        self.files: dict[str, tuple[int, ...]] = {}
        self.inputs: set[Input] | None = None  # since `watch`
        self.importing, self.since = importing, 0
        sys.addaudithook(self._audit)

    def changed(self) -> bool:
        """Whether a file has changed since this process first read it."""
        return any(stamp(path) != then for path, then in list(self.files.items()))

    def watch(self) -> None:
        """Start to collect `inputs`."""
        self.inputs, self.since, note = set(), time.time_ns(), self._note
        copying: set[tuple[CodeType, int]] = set()

        class Environment(os._Environ):
            def __iter__(self) -> Iterator[str]:
                copying.add(_caller())  # which reads every variable, and rests on none
                return super().__iter__()

            def __getitem__(self, name: str) -> str:
                code, _ = caller = _caller()
                if caller not in copying and not code.co_filename.startswith((*INSTALLED, OURS)):
                    note("variable", name)
                return super().__getitem__(name)

        class Module(ModuleType):
            def __getattribute__(self, name: str) -> Any:
                value = super().__getattribute__(name)
                if not name.startswith("__"):
                    note("attribute", f"{self.__name__}:{name}")
                return value

            def __reduce__(self) -> tuple[Any, ...]:
                return importlib.import_module, (self.__name__,)

        Module.__name__ = ModuleType.__name__  # so that fingerprints stay as they were
        os.environ.__class__ = Environment
        for module in list(sys.modules.values()):
            if type(module) is ModuleType and is_users(module):
                module.__class__ = Module

    def taken(self) -> set[Input]:
        """The inputs met since the last call."""
        found = set(self.inputs or ())
        if self.inputs:
            self.inputs -= found
        return found

    def _note(self, kind: Any, name: str) -> None:
        if self.inputs is not None:
            self.inputs.add((kind, name))

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "import":
            self.importing(args[0])
        elif event == "open" and not isinstance(args[0], int):
            with suppress(OSError, ValueError):
                self._opened(os.fsdecode(args[0]), args[2], sys._getframe(1))
        elif event == "os.rename":
            self._note("output", os.fsdecode(args[1]))

    def _opened(self, name: str, flags: int, frame: FrameType) -> None:
        if os.path.abspath(name).startswith((*INSTALLED, OURS, *SYSTEM)):
            return
        name = importlib.util.source_from_cache(name) if name.endswith(".pyc") else name
        if "__pycache__" in name or _for_a_library(frame):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._note("output", name)
            return
        path = os.path.abspath(name)
        first = self.files.setdefault(path, stamp(path))
        made_meanwhile = first and self.since < first[-1] <= time.time_ns()  # as by a subprocess
        self._note("output" if made_meanwhile else "file", name)


def _caller() -> tuple[CodeType, int]:
    """The instruction that is using os.environ, perhaps through os.getenv or Mapping.get."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith("<frozen"):
        frame = frame.f_back
    return frame.f_code, frame.f_lasti


def _for_a_library(frame: FrameType | None) -> bool:
    """Whether a file is being opened by a library for itself, such as its settings on import."""
    while frame and frame.f_code.co_filename.startswith(INSTALLED):
        if frame.f_code.co_name == "<module>" or frame.f_globals.get("__name__") in SOURCE_READERS:
            return True
        frame = frame.f_back
    return False
