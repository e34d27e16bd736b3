"""Reading and writing reviews. When a method returns, its change is on the disk."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from meshtag.arrays import batched
from meshtag.citation import Citation
from meshtag.formats import pack, unpack
from meshtag.server.database import connect
from meshtag.server.problems import Conflict, NotFound
from meshtag.server.schema import File, Review, Suggestions, Summary

PASTED = "pasted"  # the digest of the one file that holds pasted texts
MOST_PROBLEMS = 20
_ROWS = 200  # a transaction's share of a long job, so that a decision never waits long behind it

_RECORDS = """SELECT reviews.id, file, citation, suggestions, review
    FROM reviews JOIN records USING (id) JOIN files ON files.id = file WHERE digest IS NOT NULL"""


class StoredRecord(NamedTuple):
    id: int
    file: int
    citation: Citation
    suggestions: Suggestions | None
    review: Review


def _stored(row: sqlite3.Row) -> StoredRecord:
    suggestions = Suggestions.model_validate_json(row["suggestions"]) if row["suggestions"] else None
    review = Review.model_validate_json(row["review"])
    return StoredRecord(row["id"], row["file"], unpack(row["citation"]), suggestions, review)


def _insert(db: sqlite3.Connection, file: int, citation: Citation) -> int:
    title = (citation.title or citation.abstract)[:200]
    record = db.execute("INSERT INTO reviews (file, title) VALUES (?, ?)", (file, title)).lastrowid or 0
    db.execute("INSERT INTO records (id, citation) VALUES (?, ?)", (record, pack(citation)))
    return record


class Store:
    """One reviews file. Several threads may share it, and several processes may open it."""

    def __init__(self, path: Path) -> None:
        self._db = connect(path)
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield self._db

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._lock:
            return self._db.execute(query, values).fetchall()

    def files(self, only: int | None = None) -> list[File]:
        """The newest first."""
        rows = self._rows(
            """SELECT files.*, count(file) AS records, count(certainty) AS scored,
                total(status = 'begun') AS begun, total(status = 'finished') AS finished
            FROM files LEFT JOIN reviews ON file = files.id
            WHERE digest IS NOT NULL AND files.id = coalesce(?, files.id)
            GROUP BY files.id ORDER BY files.id DESC""",
            only,
        )
        return [File.model_validate({**row, "problems": json.loads(row["problems"])}) for row in rows]

    def file(self, file: int) -> File:
        for found in self.files(file):
            return found
        raise NotFound(f"there is no file {file}")

    def file_with(self, digest: str) -> int | None:
        return next((row["id"] for row in self._rows("SELECT id FROM files WHERE digest = ?", digest)), None)

    def add_file(self, name: str, digest: str, citations: Iterable[Citation], problems: Sequence[str]) -> int:
        """Add all of the citations or none. `problems` is read after them, so their reader may fill it."""
        with self._writing() as db:
            file = db.execute("INSERT INTO files (name) VALUES (?)", (name,)).lastrowid or 0
        try:
            for group in batched(citations, _ROWS):
                with self._writing() as db:
                    for citation in group:
                        _insert(db, file, citation)
            with self._writing() as db:
                db.execute(
                    "UPDATE files SET digest = ?, skipped = ?, problems = ? WHERE id = ?",
                    (digest, len(problems), json.dumps(problems[:MOST_PROBLEMS]), file),
                )
        except BaseException:
            self.remove_file(file)
            raise
        return file

    def remove_file(self, file: int) -> None:
        with self._writing() as db:
            db.execute("DELETE FROM files WHERE id = ?", (file,))

    def add_pasted(self, citation: Citation) -> int:
        with self._writing() as db:
            db.execute(
                "INSERT INTO files (name, digest) SELECT 'Pasted text', :digest"
                " WHERE NOT EXISTS (SELECT 1 FROM files WHERE digest = :digest)",
                {"digest": PASTED},
            )
            (file,) = db.execute("SELECT id FROM files WHERE digest = ?", (PASTED,)).fetchone()
            return _insert(db, file, citation)

    def summaries(
        self, file: int, *, least_certain_first: bool, finished: bool | None, offset: int, limit: int
    ) -> list[Summary]:
        order = "certainty NULLS LAST, id" if least_certain_first else "id"
        rows = self._rows(
            f"""SELECT id, title, certainty, status FROM reviews
            WHERE file = ? AND coalesce((status = 'finished') = ?, TRUE) ORDER BY {order} LIMIT ? OFFSET ?""",
            *(file, finished, limit, offset),
        )
        return [Summary(**row) for row in rows]

    def record(self, record: int) -> StoredRecord:
        for row in self._rows(f"{_RECORDS} AND reviews.id = ?", record):
            return _stored(row)
        raise NotFound(f"there is no record {record}")

    def reviewed(self, file: int | None, *, unfinished: bool) -> Iterator[StoredRecord]:
        """The finished records of one file or of all, in their order, and perhaps those only begun."""
        last = 0
        while rows := self._rows(
            f"""{_RECORDS} AND reviews.id > ? AND file = coalesce(?, file) AND status IN ('finished', ?)
            ORDER BY reviews.id LIMIT {_ROWS}""",
            *(last, file, "begun" if unfinished else None),
        ):
            yield from map(_stored, rows)
            last = rows[-1]["id"]

    def unscored(self, limit: int) -> list[StoredRecord]:
        rows = self._rows(f"{_RECORDS} AND certainty IS NULL ORDER BY reviews.id DESC LIMIT ?", limit)
        return list(map(_stored, rows))

    def set_certainties(self, certainties: Iterable[tuple[float, int]]) -> None:
        """Each is a certainty and its record."""
        with self._writing() as db:
            db.executemany("UPDATE reviews SET certainty = ? WHERE id = ?", certainties)

    def keep_suggestions(self, record: int, suggestions: Suggestions, certainty: float) -> None:
        """The first that a record gets are the ones that it keeps."""
        with self._writing() as db:
            db.execute(
                "UPDATE records SET suggestions = ? WHERE id = ? AND suggestions IS NULL",
                (suggestions.model_dump_json(), record),
            )
            db.execute(
                "UPDATE reviews SET certainty = ? WHERE id = ? AND certainty IS NULL", (certainty, record)
            )

    def save(self, record: int, review: Review) -> Review:
        """Replace the revision that `review` is based on, and return the new one."""
        saved = review.model_copy(update={"revision": review.revision + 1})
        with self._writing() as db:
            row = db.execute("SELECT review FROM reviews WHERE id = ?", (record,)).fetchone()
            if row is None:
                raise NotFound(f"there is no record {record}")
            current = Review.model_validate_json(row["review"])
            if current.model_dump() == saved.model_dump():  # sent again, because the answer was lost
                return saved
            if current.revision != review.revision:
                raise Conflict(
                    f"record {record} was changed elsewhere: it is at revision {current.revision}, "
                    f"not {review.revision}"
                )
            db.execute(
                "UPDATE reviews SET review = ?, status = ? WHERE id = ?",
                (saved.model_dump_json(), saved.status, record),
            )
        return saved
