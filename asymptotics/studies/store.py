"""Keep a sweep's outcomes in one SQLite file, written by the parent process alone.

An experiment is one version of a trial and its inputs, with its seed and batch size. An edit starts
a new experiment in the same file and leaves the old one as it was. The SQL needs SQLite 3.8.2.
"""

import json
import os
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote

from asymptotics.errors import InputError
from asymptotics.studies.inputs import Input
from asymptotics.studies.trials import Outcome

APPLICATION_ID = 0x41535950
FORMAT = 2
PATIENCE = 10.0  # seconds to wait for another writer
SCHEMA = (
    "CREATE TABLE experiments (id INTEGER PRIMARY KEY, name TEXT, seed TEXT, batch INTEGER,"
    " started TEXT DEFAULT CURRENT_TIMESTAMP, last_used INTEGER)",
    "CREATE TABLE fingerprints (fingerprint TEXT PRIMARY KEY, experiment INTEGER)",
    "CREATE TABLE outcomes (experiment INTEGER, cell TEXT, replicate INTEGER, numbers TEXT,"
    " failure TEXT, PRIMARY KEY (experiment, cell, replicate)) WITHOUT ROWID",
    f"PRAGMA application_id = {APPLICATION_ID}",
    "PRAGMA user_version = 1",
)
# From each format to the next. A store is upgraded only when a sweep is to write to it.
MIGRATIONS = {
    1: (
        "CREATE TABLE inputs (experiment INTEGER, kind TEXT, name TEXT, digest TEXT,"
        " PRIMARY KEY (experiment, kind, name))",
        "ALTER TABLE fingerprints RENAME TO unique_fingerprints",
        "CREATE TABLE fingerprints (fingerprint TEXT, experiment INTEGER,"
        " PRIMARY KEY (fingerprint, experiment))",
        "INSERT INTO fingerprints SELECT * FROM unique_fingerprints",
        "DROP TABLE unique_fingerprints",
    ),
}


@dataclass(frozen=True)
class Store:
    connection: sqlite3.Connection

    def choose(
        self, fingerprint: str, name: str, seed: int, batch: int | None, rejected: Collection[int]
    ) -> tuple[int, bool]:
        """The latest experiment of this fingerprint not yet rejected, and whether it is new."""
        query = (
            "SELECT id FROM experiments JOIN fingerprints ON id = experiment"
            " WHERE fingerprint = ? ORDER BY last_used DESC"
        )
        with self.connection:
            run = self.connection.execute
            run("BEGIN IMMEDIATE")
            for (number,) in run(query, [fingerprint]).fetchall():
                if number not in rejected:
                    return number, False
            start = "INSERT INTO experiments (name, seed, batch) VALUES (?, ?, ?)"
            number = run(start, [name, str(seed), batch]).lastrowid or 0
            run("INSERT INTO fingerprints VALUES (?, ?)", [fingerprint, number])
        return number, True

    def use(self, fingerprint: str, experiment: int) -> None:
        """Make it the latest experiment, and one of this fingerprint."""
        with self.connection:
            run = self.connection.execute
            run("INSERT OR IGNORE INTO fingerprints VALUES (?, ?)", [fingerprint, experiment])
            latest = "(SELECT coalesce(max(last_used), 0) + 1 FROM experiments)"
            run(f"UPDATE experiments SET last_used = {latest} WHERE id = ?", [experiment])

    def experiments(self) -> list[tuple[int, str, str, int | None, str]]:
        """(number, name, seed, batch, started) for each, the one used last coming last."""
        query = "SELECT id, name, seed, batch, started FROM experiments ORDER BY last_used"
        return self.connection.execute(query).fetchall()

    def outcomes(self, experiment: int) -> dict[str, dict[int, Outcome]]:
        query = "SELECT cell, replicate, numbers, failure FROM outcomes WHERE experiment = ?"
        rows = self.connection.execute(query, [experiment]).fetchall()
        numbers = json.loads(f"[{','.join(row[2] for row in rows)}]")
        outcomes: dict[str, dict[int, Outcome]] = {}
        for (cell, replicate, _, failure), values in zip(rows, numbers, strict=True):
            outcomes.setdefault(cell, {})[replicate] = Outcome(values, failure)
        return outcomes

    def add(self, experiment: int, cell: str, outcomes: Mapping[int, Outcome]) -> None:
        """All or none of them. Only a failure is ever replaced."""
        rows = [
            (experiment, cell, replicate, json.dumps(values), failure)
            for replicate, (values, failure) in outcomes.items()
        ]
        run = self.connection.executemany
        with self.connection:
            run(
                "DELETE FROM outcomes WHERE experiment = ? AND cell = ? AND replicate = ?"
                " AND failure IS NOT NULL",
                (row[:3] for row in rows),
            )
            run("INSERT OR IGNORE INTO outcomes VALUES (?, ?, ?, ?, ?)", rows)

    def inputs(self, experiment: int) -> dict[Input, str]:
        """The digest of each input, as it was when the experiment first read it."""
        query = "SELECT kind, name, digest FROM inputs WHERE experiment = ?"
        rows = self.connection.execute(query, [experiment])
        return {(kind, json.loads(name)): digest for kind, name, digest in rows}

    def add_inputs(self, experiment: int, digests: Mapping[Input, str]) -> dict[Input, str]:
        """Returns the digests that are then stored, as another run may have come first."""
        query = "SELECT digest FROM inputs WHERE experiment = ? AND kind = ? AND name = ?"
        stored, run = {}, self.connection.execute
        with self.connection:
            for (kind, name), digest in digests.items():
                key = experiment, kind, json.dumps(name)
                run("INSERT OR IGNORE INTO inputs VALUES (?, ?, ?, ?)", (*key, digest))
                (stored[kind, name],) = run(query, key).fetchone()
        return stored


def _uri(path: PurePath) -> str:
    """SQLite refuses file://server/share, and wants a network path as file:////server/share."""
    return "file:///" + quote(os.fsencode(path.as_posix()), safe="/:").removeprefix("/")


@contextmanager
def opened(path: str | Path, *, create: bool) -> Iterator[Store]:
    """A store whose every SQLite fault is reported in a line. A foreign file is never changed."""
    path = Path(path).expanduser()
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        address = f"{_uri(path.absolute())}?mode={'rwc' if create else 'rw'}"
        connection = sqlite3.connect(address, timeout=PATIENCE, uri=True)
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"cannot open the store {path}: {error}") from error
    try:
        with closing(connection):
            _check(connection, path, create)
            yield Store(connection)
    except (sqlite3.Error, json.JSONDecodeError) as error:
        cause = {
            "SQLITE_BUSY": "is locked by another program",
            "SQLITE_NOTADB": "is not a study store",
        }.get(getattr(error, "sqlite_errorname", ""), f"is damaged or cannot be written ({error})")
        raise InputError(f"{path} {cause}") from error


def _check(connection: sqlite3.Connection, path: Path, create: bool) -> None:
    def one(query: str) -> int:
        return connection.execute(query).fetchone()[0]

    with connection:
        connection.execute("BEGIN IMMEDIATE" if create else "BEGIN")
        # SQLite takes a file of a single byte for an empty database.
        empty = not one("SELECT count(*) FROM sqlite_master") and not path.stat().st_size
        if create and empty:
            for statement in SCHEMA:
                connection.execute(statement)
        if one("PRAGMA application_id") != APPLICATION_ID:
            raise InputError(f"{path} is not a study store")
        if one("PRAGMA user_version") > FORMAT:
            raise InputError(f"{path} is from a newer release: upgrade nn-asymptotics")
        for version in range(one("PRAGMA user_version"), FORMAT) if create else ():
            for statement in (*MIGRATIONS.get(version, ()), f"PRAGMA user_version = {version + 1}"):
                connection.execute(statement)
