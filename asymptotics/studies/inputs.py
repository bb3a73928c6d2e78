"""What a worker process reads of the user's: files, environment variables and modules."""

import functools
import glob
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
LIBRARIES = (*INSTALLED, OURS)
CLOCK_STEP = 20_000_000  # nanoseconds by which the time of a file may lag
SYSTEM = ("/proc/", "/sys/", "/dev/")
# These read files for tracebacks, versions and compiled code, not for the trial.
BOOKKEEPERS = (
    "linecache",
    "tokenize",
    "inspect",
    "pkgutil",
    "importlib.metadata",
    "numba.core.caching",
)

# A presence is whether a path exists, and a listing the paths that match a glob pattern. An
# attribute is named "module:name". An output is a path that the trial itself writes. The
# environment is the variables that the trial's strings name.
Kind = Literal["file", "presence", "listing", "output", "variable", "environment", "attribute"]
Input = tuple[Kind, str]
# These raise no audit event. Libraries pass a path through expanduser before reading it in C.
UNAUDITED: list[tuple[ModuleType, str, Kind]] = [
    *((os, name, "presence") for name in ("stat", "lstat", "access")),
    *((os.path, name, "presence") for name in ("exists", "lexists", "isfile", "isdir")),
    *((os.path, name, "file") for name in ("expanduser", "getsize")),
]
_stat = os.stat

_imported: dict[str, tuple[Any, tuple[int, ...]]] = {}


def stamp(path: str) -> tuple[int, ...]:
    """Changes whenever the file is written, replaced or removed."""
    try:
        status = _stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_users(module: Any) -> bool:
    file = isinstance(module, ModuleType) and vars(module).get("__file__")
    return isinstance(file, str) and not file.startswith(LIBRARIES)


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

    def __init__(self, send: Callable[[str, Any], None]) -> None:
        self.files: dict[str, tuple[int, ...]] = {}  # with their stamps when first read
        self.unsettled: dict[Input, tuple[int, ...]] = {}  # which the trial may yet prove to write
        self.inputs: set[Input] | None = None  # since `watch`
        self.send, self.since, self.imported = send, 0, set[str]()
        sys.addaudithook(self._audit)

    def outdated(self) -> bool:
        """Whether a module has been edited, or a cache may hold data that would not be seen."""
        files = list(self.files.items())
        return any(not path.endswith(".py") or stamp(path) != then for path, then in files)

    def watch(self) -> None:
        """From now on, send each input to the parent at once, since the trial may crash on it."""
        for owner, name, kind in () if self.since else UNAUDITED:
            setattr(owner, name, self._observed(getattr(owner, name), kind))
        sys.meta_path[:] = [*(finder for finder in sys.meta_path if finder is not self), self]
        self.unsettled.clear()
        self.inputs, self.since, note = set(), time.time_ns(), self._note
        copying: set[tuple[CodeType, int]] = set()

        class Environment(os._Environ):
            def __iter__(self) -> Iterator[str]:
                copying.add(caller := _caller())  # reading every variable makes none an input
                if not caller[0].co_filename.startswith(LIBRARIES):
                    note("environment", "copied")
                return super().__iter__()

            def __getitem__(self, name: str) -> str:
                code, _ = caller = _caller()
                if caller not in copying and not code.co_filename.startswith(LIBRARIES):
                    note("variable", os.fsdecode(name))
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
        os.environ.__class__ = getattr(os, "environb", os.environ).__class__ = Environment
        for module in list(sys.modules.values()):
            if type(module) is ModuleType and is_users(module):
                module.__class__ = Module

    def find_spec(self, name: str, *_: Any) -> None:
        """As the last of the finders, this hears of each module that cannot be imported."""
        if not _caller()[0].co_filename.startswith(LIBRARIES):
            self._note("attribute", f"{name}:__name__")

    def settle(self) -> None:
        """A path that changed during the calls that first used it is an output."""
        self.since = self.since and max(self.since, time.time_ns() - CLOCK_STEP)
        while self.unsettled:
            (kind, name), then = self.unsettled.popitem()
            if bool(stamp(name)) != bool(then) or (kind == "file" and stamp(name) != then):
                self._note("output", name)

    def _note(self, kind: Kind, name: str) -> None:
        if self.inputs is not None and (kind, name) not in self.inputs:
            self.inputs.add((kind, name))
            self.send("read", (kind, name))

    def _observed(self, function: Callable[..., Any], kind: Kind) -> Callable[..., Any]:
        @functools.wraps(function)
        def observed(path: Any, *args: Any, **options: Any) -> Any:
            if options.get("dir_fd") is None:
                self._used(kind, function(path) if function.__name__ == "expanduser" else path)
            return function(path, *args, **options)

        for support in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            support.update([observed] if function in support else [])
        return observed

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        match event:
            case "import" if args[0] not in self.imported:
                self.imported.add(args[0])
                self.send("importing", None)  # which does not count towards a timeout
            case "open" if args[2] & (os.O_WRONLY | os.O_CREAT):
                self._used("output", args[0])
            case "open":
                self._used("file", args[0], read_only=not args[2] & os.O_RDWR)
            case "os.rename":
                self._used("output", args[1])
            case "os.mkdir" if not stamp(args[0]):
                self._used("output", args[0])
            case "ctypes.dlopen" if args[0]:
                self._used("file", args[0] if stamp(args[0]) else None)
            case "sqlite3.connect":
                self._used("file", os.fsdecode(args[0]).removeprefix("file:").partition("?")[0])
            case "subprocess.Popen" | "os.system":
                command = args[0] if event == "os.system" else args[1]
                parts = [*map(os.fsdecode, command if isinstance(command, list) else [command])]
                for word in {*parts, *" ".join(parts).split()}:
                    self._used("file", word if os.path.splitext(word)[1] and stamp(word) else None)
            case "glob.glob/2":
                self._used("listing", os.path.join(*map(os.fsdecode, (args[2] or "", args[0]))))
            case "pathlib.Path.glob" | "pathlib.Path.rglob":
                depth = "**" if event.endswith("rglob") else ""
                self._used("listing", os.path.join(glob.escape(str(args[0])), depth, args[1]))
            case "os.listdir" | "os.scandir" if not isinstance(args[0], int):
                code = sys._getframe(1).f_code  # glob names its pattern, and an import its file
                listers = ("<frozen importlib", glob.__file__)
                if not (code.co_filename.startswith(listers) or code.co_name == "_scandir"):
                    folder = glob.escape(os.fsdecode(args[0] or "."))
                    for pattern in ("*", ".*"):
                        self._used("listing", os.path.join(folder, pattern))

    def _used(self, kind: Kind, given: Any, read_only: bool = False) -> None:
        if not isinstance(given, str | bytes | os.PathLike) or not (read_only or self.since):
            return
        with suppress(OSError, ValueError):
            name = os.fsdecode(given)
            name = importlib.util.source_from_cache(name) if name.endswith(".pyc") else name
            path = os.path.abspath(name)
            if path.startswith(LIBRARIES + SYSTEM) or "__pycache__" in name:
                return
            if (kind, name) in (self.inputs or ()) or _for_a_library(sys._getframe(2)):
                return
            now = stamp(path)
            if kind == "file":
                self.files.setdefault(path, now)
                if now and self.since < now[-1] <= time.time_ns():  # just made, as by a subprocess
                    kind = "output"
            if kind in ("file", "presence") and not (read_only and now):
                self.unsettled.setdefault((kind, name), now)
            self._note(kind, name)


def _caller() -> tuple[CodeType, int]:
    """The instruction that is importing or using os.environ, perhaps through a function of os."""
    frame = sys._getframe(2)
    while frame.f_back and frame.f_code.co_filename.startswith(("<frozen", importlib.__file__)):
        frame = frame.f_back
    return frame.f_code, frame.f_lasti


def _for_a_library(frame: FrameType | None) -> bool:
    """Whether a path is being used by a library for itself, such as its settings on import."""
    while frame and frame.f_code.co_filename.startswith((*INSTALLED, __file__)):
        if frame.f_code.co_name == "<module>" or frame.f_globals.get("__name__") in BOOKKEEPERS:
            return True
        frame = frame.f_back
    return False
