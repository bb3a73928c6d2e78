"""Keep a sweep's outcomes in one SQLite file, written by the parent process alone.

An experiment is one version of a trial, with its seed and batch size. Editing the trial starts a
new experiment in the same file and leaves the old one as it was.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from asymptotics.errors import InputError
from asymptotics.studies.trials import Outcome

APPLICATION_ID = 0x41535950
FORMAT = 1
PATIENCE = 10.0  # seconds to wait for another writer
SCHEMA = (
    "CREATE TABLE experiments (id INTEGER PRIMARY KEY, name TEXT, seed TEXT, batch INTEGER,"
    " started TEXT DEFAULT CURRENT_TIMESTAMP, last_used INTEGER)",
    "CREATE TABLE fingerprints (fingerprint TEXT PRIMARY KEY, experiment INTEGER)",
    "CREATE TABLE outcomes (experiment INTEGER, cell TEXT, replicate INTEGER, numbers TEXT,"
    " failure TEXT, PRIMARY KEY (experiment, cell, replicate)) WITHOUT ROWID",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


@dataclass(frozen=True)
class Store:
    connection: sqlite3.Connection

    def experiment(self, fingerprint: str, name: str, seed: int, batch: int | None) -> int:
        """The number of the experiment with this fingerprint, which is started if need be."""
        with self.connection:
            run = self.connection.execute
            run("BEGIN IMMEDIATE")
            found = run("SELECT experiment FROM fingerprints WHERE fingerprint = ?", [fingerprint])
            start = "INSERT INTO experiments (name, seed, batch) VALUES (?, ?, ?)"
            (number,) = found.fetchone() or [run(start, [name, str(seed), batch]).lastrowid]
            run("INSERT OR IGNORE INTO fingerprints VALUES (?, ?)", [fingerprint, number])
            latest = "(SELECT coalesce(max(last_used), 0) + 1 FROM experiments)"
            run(f"UPDATE experiments SET last_used = {latest} WHERE id = ?", [number])
        return number

    def alias(self, fingerprint: str, experiment: int) -> None:
        with self.connection:
            query = "INSERT OR IGNORE INTO fingerprints VALUES (?, ?)"
            self.connection.execute(query, [fingerprint, experiment])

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
        with self.connection:
            self.connection.executemany(
                "INSERT INTO outcomes VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET"
                " numbers = excluded.numbers, failure = excluded.failure WHERE failure IS NOT NULL",
                rows,
            )


@contextmanager
def opened(path: str | Path, *, create: bool) -> Iterator[Store]:
    """A store whose every SQLite fault is reported in a line. A foreign file is never changed."""
    path = Path(path).expanduser()
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        address = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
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
