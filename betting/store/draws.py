"""The draw store: immutable arrays in folders, indexed in SQLite."""

import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from platformdirs import user_data_path

from betting.arrays import Floats
from betting.errors import BetError

FORMAT_VERSION = 1
SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS draws (
        key TEXT PRIMARY KEY,
        label TEXT NOT NULL,
        model TEXT NOT NULL,
        about TEXT NOT NULL,
        created TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
    );
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


def home() -> Path:
    """Return the folder that holds everything we store."""
    return Path(os.environ.get("BET_HOME") or user_data_path("bet", appauthor=False)).expanduser()


@dataclass(frozen=True)
class Entry:
    """A set of draws in the index. `about` is whatever its maker wanted to remember."""

    key: str
    label: str
    model: str
    about: dict[str, Any]
    created: str


class DrawStore:
    """Draws by key. Arrays reach the disk whole before the index names them."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = root or home()
        self._folders = self.root / "draws"

    def entries(self) -> list[Entry]:
        """Return the index, newest first."""
        return self._select("ORDER BY created DESC, rowid DESC")

    def entry(self, key: str) -> Entry | None:
        return next(iter(self._select("WHERE key = ?", key)), None)

    def arrays(self, entry: Entry) -> dict[str, Floats] | None:
        """Return an entry's arrays, mapped read-only, or None if a file is lost or damaged."""
        try:
            return {
                name: np.load(self._folders / entry.key / f"{name}.npy", mmap_mode="r")
                for name in entry.about["arrays"]
            }
        except (FileNotFoundError, ValueError, EOFError):
            return None

    def size_in_bytes(self, key: str) -> int:
        return sum(file.stat().st_size for file in (self._folders / key).glob("*.npy"))

    def put(
        self, key: str, label: str, model: str, about: dict[str, Any], arrays: Mapping[str, Floats]
    ) -> None:
        """Store arrays under a key that is a hash of whatever determines them."""
        about_json = json.dumps({**about, "arrays": list(arrays)})
        self._folders.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folders, prefix=".") as scratch:
            for name, array in arrays.items():
                with (Path(scratch) / f"{name}.npy").open("wb") as file:
                    np.save(file, array)
                    file.flush()
                    os.fsync(file.fileno())
            with self._index() as index:
                # The insert takes SQLite's write lock, which then guards the files as well.
                index.execute(
                    "INSERT OR REPLACE INTO draws (key, label, model, about) VALUES (?, ?, ?, ?)",
                    (key, label, model, about_json),
                )
                (self._folders / key).mkdir(exist_ok=True)
                for written in Path(scratch).iterdir():
                    written.replace(self._folders / key / written.name)

    def remove(self, key: str) -> None:
        with self._index() as index:
            index.execute("DELETE FROM draws WHERE key = ?", (key,))
            shutil.rmtree(self._folders / key, ignore_errors=True)

    def _select(self, clause: str, *values: str) -> list[Entry]:
        query = f"SELECT key, label, model, about, created FROM draws {clause}"
        with self._index() as index:
            return [
                Entry(key, label, model, json.loads(about), created)
                for key, label, model, about, created in index.execute(query, values)
            ]

    @contextmanager
    def _index(self) -> Iterator[sqlite3.Connection]:
        self.root.mkdir(parents=True, exist_ok=True)
        path = self.root / "bet.sqlite"
        try:
            with closing(sqlite3.connect(path, timeout=60)) as index, index:
                version = index.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT_VERSION:
                    raise BetError(f"{path} was written by a newer bet. Upgrade bet to open it.")
                if version == 0:
                    index.executescript(SCHEMA)
                yield index
        except sqlite3.DatabaseError as error:
            raise BetError(f"{path}: {error}. Check the disk, or set BET_HOME elsewhere.") from None
