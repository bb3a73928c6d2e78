"""Decide which stored results, if any, are those of this trial on these inputs."""

import ast
import fnmatch
import functools
import glob
import hashlib
import json
import os
import re
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

import psutil

from asymptotics.errors import InputError
from asymptotics.studies import caches, inputs
from asymptotics.studies import store as stores
from asymptotics.studies.fingerprints import Reach, fingerprint
from asymptotics.studies.inputs import Input
from asymptotics.studies.replays import Replay
from asymptotics.studies.replicates import Piece, Runner
from asymptotics.studies.shipping import attribute_digest
from asymptotics.studies.trials import Outcome

ABSENT = ""  # the digest of what cannot be read
READ_IN_C = (".parquet", ".feather", ".arrow", ".h5", ".hdf5", ".nc", ".db", ".sqlite", ".duckdb")
PATHS = ("file", "presence", "listing")
WORDS = {
    "file": "the file {}",
    "presence": "whether {} exists",
    "listing": "the list of files {}",
    "variable": "the environment variable {}",
    "environment": "an environment variable that it names",
    "attribute": "{}",
}


class EditedTrial(UserWarning):
    """The store holds results of another version of the trial, or of its inputs."""


class Named:
    """The inputs that a trial names or holds, which a worker may not see it read."""

    def __init__(self, trial: object, cells: Iterable[str], store: str | Path) -> None:
        self.store, reach = os.path.realpath(os.path.expanduser(store)), Reach(trial)
        self.contents = functools.cache(_contents)
        self.inputs, self.outdated = caches.hidden(reach)
        levels = (str(level) for cell in cells for level in json.loads(cell).values())
        texts = {*reach.texts, *map(str, reach.instances(Path)), *levels}
        self.words, paths = set(re.findall(r"[^\W_]\w*", " ".join(texts))), _data_files(texts)
        paths += [p for p in reach.mentioned if os.path.isfile(p) and not p.endswith(".py")]
        if reach.opaque:  # perhaps a file, a mapping or a connection that is already open
            held = psutil.Process().open_files()
            foreign = (*inputs.LIBRARIES, os.path.expanduser("~/."))  # as a notebook's history
            readable = [file.path for file in held if "r" in getattr(file, "mode", "r")]
            paths += [path for path in readable if not path.startswith(foreign)]
        # A module loaded from a path has no name by which to look up its attributes later.
        loose = [m for m in reach.instances(ModuleType) if m.__name__ not in sys.modules]
        paths += [module.__file__ for module in loose if inputs.is_users(module)]
        self.stamps = {path: inputs.stamp(path) for path in paths if not self.is_store(path)}
        self.inputs |= {("environment", ""), *(("file", path) for path in self.stamps)}

    def variables(self, copied: bool) -> dict[str, str]:
        """Those named in full or by a prefix; in a copy of the environment, by any part."""
        parts = {part for word in self.words for part in word.upper().split("_") if part and copied}
        return {
            name: value
            for name, value in sorted(os.environ.items())
            if self.words & {name, name.rstrip("0123456789")}
            or self.words & {name[: cut.end()] for cut in re.finditer("_", name)}
            or parts.intersection(re.findall("[A-Z]+", name.upper()))
        }

    def is_store(self, path: str) -> bool:
        return os.path.realpath(path).removesuffix("-journal") == self.store


class Record:
    """One experiment of a store."""

    def __init__(self, store: stores.Store, number: int, named: Named) -> None:
        self.store, self.number, self.named, self.mended = store, number, named, False
        self.known = store.inputs(number)
        self.written = {os.path.abspath(name) for kind, name in self.known if kind == "output"}
        self.outcomes: dict[str, dict[int, Outcome]] = {}
        self.used: set[Input] = set()  # the paths that workers have been seen to read in this run

    def difference(self, runner: Runner, wanted: Collection[str]) -> str | None:
        """What shows that these results are not the trial's, if anything does."""
        # A file that has gone may only have moved with its folder, which the replay will show.
        gone = {read for read in self.known if _is_absolute(read) and not os.path.exists(read[1])}
        if difference := self.changed(self.known.keys() - gone):
            return difference
        self.outcomes = self.store.outcomes(self.number)
        used = {key: self.outcomes[key] for key in wanted if key in self.outcomes}
        replay = Replay(runner, used or self.outcomes)
        if difference := replay.difference():
            return difference
        seen, self.mended = replay.inputs | self.named.inputs, replay.mended
        moved = {(r[0], os.path.basename(r[1])): r for r in seen if _is_absolute(r)}
        for read in filter(_is_absolute, self.known):
            now = read if read in seen else moved.get((read[0], os.path.basename(read[1])), read)
            if (read in gone or now not in self.known) and self._differs(now, self.known[read]):
                return WORDS[now[0]].format(now[1])
        self.note(seen)
        self.used = {read for read in replay.inputs if read[0] in PATHS}
        return None

    def changed(self, reads: Iterable[Input]) -> str | None:
        differing = (read for read in reads if self._differs(read, self.known[read]))
        return next((WORDS[kind].format(name) for kind, name in differing), None)

    def note(self, reads: Iterable[Input]) -> None:
        new = set(reads) - self.known.keys()
        self.written |= {os.path.abspath(name) for kind, name in new if kind == "output"}
        digests = {read: self._digest(read) for read in new}
        self.known |= self.store.add_inputs(self.number, digests) if new else {}
        if difference := self.changed(read for read in new if self.known[read] != digests[read]):
            raise InputError(
                f"another run has just begun this sweep in the same store, but {difference} "
                "differs there: run this one again, and it will keep its own results"
            )

    def add(self, piece: Piece) -> None:
        self.note(piece.inputs)
        self.used.update(read for read in piece.inputs if read[0] in PATHS)
        # A folder that the trial fills may hold files of which no worker has told yet.
        patterns = (name for kind, name in self.used if kind == "listing")
        filling = {
            ("listing", p) for p in patterns if fnmatch.filter(self.written, os.path.abspath(p))
        }
        if difference := self.changed(self.used - filling):
            raise InputError(f"{difference} changed during the sweep, which therefore stopped")
        self.store.add(self.number, piece.key, piece.outcomes)

    def _is_input(self, path: str) -> bool:
        return os.path.abspath(path) not in self.written and not self.named.is_store(path)

    def _differs(self, read: Input, then: str) -> bool:
        if read[0] == "listing":
            paths = set(json.loads(then)) ^ set(json.loads(self._digest(read)))
            return any(map(self._is_input, paths))
        return (read[0] not in PATHS or self._is_input(read[1])) and self._digest(read) != then

    def _digest(self, read: Input) -> str:
        kind, name = read
        match kind:
            case "variable":
                return fingerprint(os.environ.get(name))
            case "environment":
                return fingerprint(self.named.variables(copied=bool(name)))
            case "attribute":
                return attribute_digest(name)
            case "listing":
                found = glob.glob(name, recursive=True)
                return json.dumps(sorted(path for path in found if "__pycache__" not in path))
            case "presence":
                return "present" if os.path.exists(name) else ABSENT
            case "file" if os.path.isdir(name):
                parts = {os.path.relpath(p, name): self._digest((kind, p)) for p in _data_set(name)}
                return fingerprint(parts)
        return self.named.contents(name, inputs.stamp(name)) if kind == "file" else ABSENT


@contextmanager
def recorded(runner: Runner, path: str | Path, wanted: Collection[str]) -> Iterator[Record]:
    """The store's experiment of this trial on today's inputs, which is started if need be."""
    trial, seed, batch = runner.experiment.trial, runner.experiment.seed, runner.experiment.batch
    function, named = getattr(trial, "func", trial), Named(trial, wanted, path)
    name = str(getattr(function, "__qualname__", type(function).__name__))
    with stores.opened(path, create=True) as store:
        earlier = [row[0] for row in store.experiments() if row[1:3] == (name, str(seed))]
        key, rejected = fingerprint(trial, seed, batch, *named.outdated), dict[int, str]()
        while True:
            number, started = store.choose(key, name, seed, batch, rejected)
            record = Record(store, number, named)
            if not (difference := record.difference(runner, wanted)):
                break
            rejected[number] = difference
            runner.rest()
        if started and (rejected or earlier):
            _warn(name, path, *next(iter(rejected.items()), None) or (earlier[-1], ""))
        store.use(key, number)
        try:
            yield record
        finally:
            unseen = named.stamps.keys() - {name for _, name in record.used}
            record.note(("output", f) for f in unseen if inputs.stamp(f) != named.stamps[f])
            if runner.pool.ways[0] == "here":  # a trial that fills a cache is not thereby edited
                store.use(fingerprint(trial, seed, batch, *named.outdated), number)


def _data_files(texts: set[str]) -> list[str]:
    """Files of the kinds read in C, whose names begin and end as one of these texts does."""
    texts |= {word for text in texts for word in re.findall(r"[^\s'\"]+", text)}  # as in SQL
    if not (ends := tuple(os.path.basename(t) for t in texts if t.lower().endswith(READ_IN_C))):
        return []
    starts = tuple(filter(None, map(os.path.basename, texts)))
    paths = []
    for folder in {"", *texts, *map(os.path.dirname, texts)}:
        with suppress(OSError, ValueError):
            names = [n for n in os.listdir(folder or ".") if n.startswith(starts)]
            paths += [os.path.join(folder, name) for name in names if name.endswith(ends)]
    return paths


def _is_absolute(read: Input) -> bool:
    return read[0] in ("file", "presence") and os.path.isabs(read[1])


def _data_set(root: str) -> list[str]:
    """The files under a folder, if all are of the kinds read in C."""
    parts = []
    for folder, _, files in os.walk(root):
        visible = [os.path.join(folder, file) for file in files if file[0] not in "._"]
        if not all(file.endswith(READ_IN_C) for file in visible):
            return []
        parts += visible
    return sorted(parts)


def _contents(name: str, stamp: tuple[int, ...]) -> str:
    """The digest of a file, which may be cached for as long as it has this stamp."""
    with suppress(OSError):
        if name.endswith(".py"):
            with suppress(SyntaxError, ValueError):
                return _source_digest(Path(name).read_bytes())
        if os.path.isfile(name):  # and not a pipe
            with open(name, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ABSENT


def _source_digest(source: bytes) -> str:
    """Comments, docstrings and layout do not count."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        documented = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documented and ast.get_docstring(node) is not None:  # type: ignore[arg-type]
            del node.body[0]  # type: ignore[attr-defined]
    return fingerprint(ast.dump(tree))


def _warn(name: str, path: str | Path, old: int, difference: str) -> None:
    warnings.warn(
        f"{name} or something it uses has changed{f' ({difference})' if difference else ''}, so "
        f"it starts afresh; the old results stay in {path} as experiment {old}",
        EditedTrial,
        stacklevel=6,
    )
