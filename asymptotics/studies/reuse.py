"""Decide which stored results, if any, are those of this trial on these inputs."""

import ast
import hashlib
import json
import os
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from asymptotics.errors import InputError
from asymptotics.studies import inputs
from asymptotics.studies import store as stores
from asymptotics.studies.fingerprints import Reach, fingerprint
from asymptotics.studies.inputs import Input
from asymptotics.studies.replays import Replay
from asymptotics.studies.replicates import Piece, Runner
from asymptotics.studies.shipping import attribute_digest
from asymptotics.studies.trials import Outcome

ABSENT = ""  # the digest of what cannot be read
READ_IN_C = (".parquet", ".feather", ".arrow", ".h5", ".hdf5", ".nc", ".db", ".sqlite", ".duckdb")


class EditedTrial(UserWarning):
    """The store holds results of another version of the trial, or of its inputs."""


class Memory:
    """One experiment of a store."""

    def __init__(self, store: stores.Store, number: int) -> None:
        self.store, self.number, self.known = store, number, store.inputs(number)
        self.outcomes: dict[str, dict[int, Outcome]] = {}
        self.stamps: dict[str, tuple[int, ...]] = {}

    def difference(self, runner: Runner, wanted: Collection[str]) -> str | None:
        """What shows that these results are not the trial's, if anything does."""
        for (kind, name), then in self.known.items():
            if kind != "output" and ("output", name) not in self.known:
                # What has gone may only have moved with its folder, which the replay will show.
                stamp, now = inputs.stamp(name), digest((kind, name))
                if now not in (then, ABSENT):
                    return _words((kind, name))
                if kind == "file":
                    self.stamps[name] = stamp
        self.outcomes = self.store.outcomes(self.number)
        used = {key: self.outcomes[key] for key in wanted if key in self.outcomes}
        replay = Replay(runner, used or self.outcomes)
        if difference := replay.difference():
            return difference
        for read in replay.inputs - self.known.keys():
            if read[0] == "file" and os.path.isabs(read[1]):
                namesakes = [v for (_, k), v in self.known.items() if _same_name(k, read[1])]
                if namesakes and digest(read) not in namesakes and self._moved(read, replay):
                    return _words(read)
        self.note(replay.inputs)
        return None

    def _moved(self, read: Input, replay: Replay) -> bool:
        """Whether a file is read in place of one of the same name, and not beside it."""
        return ("output", read[1]) not in replay.inputs and not any(
            _same_name(name, read[1]) for _, name in replay.inputs & self.known.keys()
        )

    def note(self, read: Iterable[Input]) -> None:
        new = set(read) - self.known.keys()
        self.stamps |= {name: inputs.stamp(name) for kind, name in new if kind == "file"}
        # Only outputs that could be taken for inputs matter, and there may be one a replicate.
        files = {name for kind, name in (*new, *self.known) if kind == "file"} if new else set()
        digests = {item: digest(item) for item in new if item[0] != "output" or item[1] in files}
        digests = {item: v for item, v in digests.items() if v != ABSENT or item[0] == "output"}
        if digests:
            self.store.add_inputs(self.number, digests)
            self.known = self.store.inputs(self.number)
        for item in digests:
            if self.known[item] != digests[item] and ("output", item[1]) not in self.known:
                raise InputError(
                    f"another run has just begun this sweep in the same store, but {_words(item)} "
                    "differs there: run this one again, and it will keep its own results"
                )

    def add(self, piece: Piece) -> None:
        self.note(piece.inputs)
        for name in (name for kind, name in piece.inputs if kind == "file"):
            if ("output", name) not in self.known and self.stamps.get(name) != inputs.stamp(name):
                self.stamps[name], now = inputs.stamp(name), digest(("file", name))
                if now not in (self.known.get(("file", name), now), ABSENT):
                    raise InputError(
                        f"{name} changed during the sweep, which stopped so as not to mix results"
                    )
        self.store.add(self.number, piece.key, piece.outcomes)


@contextmanager
def remembered(runner: Runner, path: str | Path, wanted: Collection[str]) -> Iterator[Memory]:
    """The store's experiment of this trial on today's inputs, which is started if need be."""
    trial, seed, batch = runner.experiment.trial, runner.experiment.seed, runner.experiment.batch
    function = getattr(trial, "func", trial)
    name = str(getattr(function, "__qualname__", type(function).__name__))
    with stores.opened(path, create=True) as store:
        earlier = [row[0] for row in store.experiments() if row[1:3] == (name, str(seed))]
        key, rejected, memory = fingerprint(trial, int(seed), batch), dict[int, str](), None
        while not memory:
            for number in (number for number in store.candidates(key) if number not in rejected):
                candidate = Memory(store, number)
                if not (difference := candidate.difference(runner, wanted)):
                    memory = candidate
                    break
                rejected[number] = difference
                runner.rest()
            else:
                if started := store.start(key, name, seed, batch, rejected):
                    memory = Memory(store, started)
                    if rejected or earlier:
                        _warn(name, path, *next(iter(rejected.items()), None) or (earlier[-1], ""))
        store.use(key, memory.number)
        # A module loaded from a path has no name by which to look up its attributes later.
        reach = Reach((trial, [json.loads(cell) for cell in wanted]))
        loose = [m for m in reach.instances(ModuleType) if m.__name__ not in sys.modules]
        memory.note(("file", module.__file__) for module in loose if inputs.is_users(module))
        named = {
            file: inputs.stamp(file)
            for file in _named_files(reach)
            if not os.path.samefile(file, os.path.expanduser(path))
        }
        memory.note(("file", file) for file in named)
        try:
            yield memory
        finally:
            memory.note(("output", f) for f, then in named.items() if inputs.stamp(f) != then)
            if runner.pool.ways[0] == "here":  # a trial that fills a cache is not thereby edited
                store.use(fingerprint(trial, int(seed), batch), memory.number)


def _named_files(reach: Reach) -> list[str]:
    """The data files that the trial names, and that a library would read without Python."""
    texts = {*reach.texts, *map(str, reach.instances(Path))}
    names = [text for text in texts if text.lower().endswith(READ_IN_C)]
    folders = ["", *(text for text in texts if names and os.sep in text and os.path.isdir(text))]
    paths = {os.path.join(folder, name) for folder in folders for name in names}
    return list(filter(os.path.isfile, paths))


def digest(read: Input) -> str:
    kind, name = read
    if kind == "variable":
        return fingerprint(os.environ.get(name))
    if kind == "attribute":
        return attribute_digest(name)
    if kind == "file" and os.path.isfile(name):
        with suppress(OSError), open(name, "rb") as file:
            if name.endswith(".py"):
                with suppress(SyntaxError, ValueError):
                    return _source_digest(Path(name).read_bytes())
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


def _same_name(one: str, other: str) -> bool:
    return os.path.isabs(one) and os.path.basename(one) == os.path.basename(other)


def _words(read: Input) -> str:
    kind, name = read
    if kind == "attribute":
        return name.replace(":", ".")
    return f"the environment variable {name}" if kind == "variable" else f"the file {name}"


def _warn(name: str, path: str | Path, old: int, difference: str) -> None:
    warnings.warn(
        f"{name} or something it uses has changed{f' ({difference})' if difference else ''}, so "
        f"it starts afresh; the old results stay in {path} as experiment {old}",
        EditedTrial,
        stacklevel=6,
    )
