"""Every result ever computed in an output folder, each committed as it arrives.

SQLite's rollback journal is used, since its write-ahead log does not work on network disks.
"""

import io
import json
import math
import os
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self
from urllib.parse import quote

import numpy as np

from lfnet.errors import InputError
from lfnet.experiments.found import Found
from lfnet.experiments.study import Outcome

# A method that ends at a limit of its own still gives a result. A failure gives none.
LIMITS = ("iteration_limit", "time_limit")
FAILURES = ("error", "timeout", "crashed")

# Extras sit among a record's metrics: a user's metric as NAME@VERSION, and a solver's progress.
CONVERGENCE = "@convergence"

_SCHEMA = """CREATE TABLE IF NOT EXISTS results (
    key TEXT, trial INTEGER, status TEXT, seconds REAL, metrics TEXT, error TEXT,
    arrays BLOB, details TEXT, PRIMARY KEY (key, trial))"""
_SUCCEEDED = f"status NOT IN {FAILURES}"


class Record(NamedTuple):
    """A result as stored: `metrics` and `details` are JSON, and `arrays` is an npz file.

    error: why the method failed, or else why one of its extras did.
    """

    status: str
    seconds: float | None = None
    metrics: str = "{}"
    error: str = ""
    arrays: bytes | None = None
    details: str | None = None

    @classmethod
    def of(cls, outcome: Outcome, seconds: float, *, details: bool) -> Self:
        metrics = {
            str(name): int(value) if isinstance(value, int | np.integer) else float(value)
            for name, value in outcome.metrics.items()
            if value is not None and not math.isnan(value)
        }
        arrays = io.BytesIO()
        if outcome.found:
            np.savez_compressed(arrays, **outcome.found.arrays())  # type: ignore[arg-type]
        tables = {name: table.to_dict("list") for name, table in outcome.details.items() if details}
        return cls(
            status=outcome.status if outcome.status in LIMITS else "ok",
            seconds=seconds,
            metrics=json.dumps(metrics),
            arrays=arrays.getvalue() or None,
            details=json.dumps(tables, default=str) if tables else None,
        )

    @property
    def failed(self) -> bool:
        return self.status in FAILURES

    def lacks(self, extras: Iterable[str]) -> list[str]:
        return [name for name in extras if json.dumps(name) not in self.metrics]

    def outcome(self) -> Outcome:
        """The outcome again, without its details."""
        found = Found.from_arrays(dict(np.load(io.BytesIO(self.arrays)))) if self.arrays else None
        return Outcome(json.loads(self.metrics), self.status, found)


class Store:
    """Records by an arm's key and a trial's number. Threads may share a store."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._guard = connection, threading.Lock()

    def add(self, results: Iterable[tuple[str, int, Record]]) -> None:
        """Commit all of them, or none."""
        rows = ((key, trial, *record) for key, trial, record in results)
        with self._guard, self._connection as link:
            link.executemany("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def get(self, key: str, trial: int) -> Record | None:
        row = self._run("SELECT * FROM results WHERE key = ? AND trial = ?", key, trial)
        return Record(*row[2:]) if row else None

    def count(self, key: str, trials: range, extras: Collection[str] = ()) -> int:
        """How many of these trials are done, with these extras. One that failed is not."""
        query = (
            "SELECT count(*) FROM results WHERE key = ? AND trial < ? AND trial % ? = ? "
            f"AND {_SUCCEEDED}{' AND instr(metrics, ?)' * len(extras)}"
        )
        return self._run(
            query, key, trials.stop, trials.step, trials.start, *map(json.dumps, extras)
        )[0]

    def forget(self, keys: Iterable[str]) -> None:
        with self._guard, self._connection as link:
            link.executemany("DELETE FROM results WHERE key = ?", zip(keys))

    def scan(self, key: str, trials: int, *, whole: bool = False) -> Iterator[tuple[int, Record]]:
        """The records of the first `trials`, in order. Arrays and details need `whole`."""
        query = (
            f"SELECT trial, status, seconds, metrics, error{', arrays, details' * whole} "
            "FROM results WHERE key = ? AND trial < ? ORDER BY trial"
        )
        for trial, *fields in self._connection.execute(query, (key, trials)):
            yield trial, Record(*fields)

    def _run(self, query: str, *values: Any) -> Any:
        with self._guard:
            return self._connection.execute(query, values).fetchone()


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """The store in this file, which is made if need be. The caller holds the folder's lock."""
    with _explained(path, "write"), closing(_connect(path, "rwc")) as link:
        link.execute("PRAGMA journal_mode = TRUNCATE")
        link.execute("PRAGMA synchronous = NORMAL")
        link.execute(_SCHEMA)
        yield Store(link)


@contextmanager
def copy_of_store(path: Path) -> Iterator[Store]:
    """The store as it stands now, in a temporary file, whatever another process adds meanwhile."""
    with closing(sqlite3.connect("")) as copy:
        with _explained(path, "read"), closing(_connect(path, "rw")) as link:
            link.backup(copy)
        copy.execute(_SCHEMA)
        yield Store(copy)


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    """On a disk without locks, the folder's own keeps writers apart, and readers may not write."""

    address, locks = f"file:{quote(os.fsencode(path), safe='')}", f"mode={mode}"
    # SQLite reports some disks' refusal of locks as a lock that is taken.
    with closing(sqlite3.connect(f"{address}?{locks}", 2, uri=True)) as probe:
        try:
            probe.execute("PRAGMA schema_version")
        except sqlite3.OperationalError as error:
            if not error.sqlite_errorname.endswith(("LOCK", "BUSY")):
                raise
            locks = f"nolock=1&mode={'ro' if mode == 'rw' else mode}"
    return sqlite3.connect(f"{address}?{locks}", 60, check_same_thread=False, uri=True)


@contextmanager
def _explained(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise OSError(
            f"cannot {verb} {path}: {error}. Finished trials are kept; make room and run again"
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}); move it away to start afresh") from None
