"""Every result ever computed in an output folder, each committed as it arrives."""

import io
import json
import math
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from lfnet.errors import InputError
from lfnet.experiments.study import Outcome

# A method that ends at a limit of its own still gives a result. A failure gives none.
LIMITS = ("iteration_limit", "time_limit")
FAILURES = ("error", "timeout", "crashed")

_SCHEMA = """CREATE TABLE IF NOT EXISTS results (
    key TEXT, trial INTEGER, status TEXT, seconds REAL, metrics TEXT, error TEXT,
    arrays BLOB, details TEXT, PRIMARY KEY (key, trial))"""
_SUCCEEDED = f"status NOT IN {FAILURES}"


class Record(NamedTuple):
    """A result as stored: `metrics` and `details` are JSON, and `arrays` is an npz file."""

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
        if outcome.arrays:
            np.savez(arrays, **outcome.arrays)  # type: ignore[arg-type]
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

    def outcome(self) -> Outcome:
        """The outcome again, without its details."""
        arrays = dict(np.load(io.BytesIO(self.arrays))) if self.arrays else {}
        return Outcome(json.loads(self.metrics), self.status, arrays)


class Store:
    """Records by an arm's key and a trial's number. Threads may share a store."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection, self._guard = connection, threading.Lock()

    def add(self, key: str, trial: int, record: Record) -> None:
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?)", key, trial, *record)

    def get(self, key: str, trial: int) -> Record | None:
        row = self._run("SELECT * FROM results WHERE key = ? AND trial = ?", key, trial)
        return Record(*row[2:]) if row else None

    def has(self, key: str, trial: int) -> bool:
        """Whether the trial is done. One that failed is not."""
        query = f"SELECT 1 FROM results WHERE key = ? AND trial = ? AND {_SUCCEEDED}"
        return self._run(query, key, trial) is not None

    def count(self, key: str, trials: int) -> int:
        """How many of the first `trials` are done."""
        query = f"SELECT count(*) FROM results WHERE key = ? AND trial < ? AND {_SUCCEEDED}"
        return self._run(query, key, trials)[0]

    def forget(self, key: str) -> None:
        self._run("DELETE FROM results WHERE key = ?", key)

    def scan(self, key: str, trials: int) -> Iterator[tuple[int, Record]]:
        """The records of the first `trials`, in order, without their arrays and details."""
        query = (
            "SELECT trial, status, seconds, metrics, error FROM results "
            "WHERE key = ? AND trial < ? ORDER BY trial"
        )
        for trial, *fields in self._connection.execute(query, (key, trials)):
            yield trial, Record(*fields)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read the store as it stands now, whatever another process adds meanwhile."""
        self._run("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()

    def _run(self, query: str, *values: Any) -> Any:
        with self._guard:
            return self._connection.execute(query, values).fetchone()


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    """The store in this file, which is made if need be."""
    try:
        with closing(sqlite3.connect(path, isolation_level=None, check_same_thread=False)) as link:
            link.execute("PRAGMA journal_mode = WAL")
            link.execute("PRAGMA synchronous = NORMAL")
            link.execute(_SCHEMA)
            yield Store(link)
    except sqlite3.OperationalError as error:
        raise OSError(
            f"cannot write {path}: {error}. Finished trials are kept; make room and run again"
        ) from None
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged ({error}); move it away to start afresh") from None
