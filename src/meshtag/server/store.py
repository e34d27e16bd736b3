"""Reading and writing reviews. When a method returns, its change is on the disk."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from meshtag.arrays import batched
from meshtag.citation import Citation
from meshtag.formats import pack, unpack
from meshtag.server.database import connect
from meshtag.server.problems import Conflict, NotFound
from meshtag.server.queue import QueueQuery, search_columns
from meshtag.server.review_schema import File, QueueEntry, Review
from meshtag.server.schema import Suggestions

PASTED = "pasted"  # the digest of the one file that holds pasted texts
MOST_PROBLEMS = 20
_ROWS = 200  # a transaction's share of a long job, so that a decision never waits long behind it

_RECORDS = """SELECT reviews.id, file, citation, suggestions, review, added
    FROM reviews JOIN records USING (id) JOIN files ON files.id = file WHERE digest IS NOT NULL"""


@dataclass
class ReadingNotes:
    """What a reader said of a file: how many records it skipped, and its first messages."""

    skipped: int = 0
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def skip(self, error: Exception) -> None:
        self.skipped += 1
        if len(self.problems) < MOST_PROBLEMS:
            self.problems.append(str(error))

    def warn(self, message: str) -> None:
        if len(self.warnings) < MOST_PROBLEMS:
            self.warnings.append(message)


class StoredRecord(NamedTuple):
    id: int
    file: int
    citation: Citation
    suggestions: Suggestions | None
    review: Review
    fingerprint: str  # tells it from the record that has its id in another reviews file


def _stored(row: sqlite3.Row) -> StoredRecord:
    suggestions = Suggestions.model_validate_json(row["suggestions"]) if row["suggestions"] else None
    review = Review.model_validate_json(row["review"])
    fingerprint = hashlib.sha256(row["added"].encode() + row["citation"]).hexdigest()[:16]
    return StoredRecord(row["id"], row["file"], unpack(row["citation"]), suggestions, review, fingerprint)


def _record(db: sqlite3.Connection, record: int) -> StoredRecord:
    for row in db.execute(f"{_RECORDS} AND reviews.id = ?", (record,)).fetchall():
        return _stored(row)
    raise NotFound(f"there is no record {record}")


def _insert(db: sqlite3.Connection, file: int, citation: Citation, packed: bytes) -> int:
    row = {"file": file, "title": (citation.title or citation.abstract)[:200], **search_columns(citation)}
    query = f"INSERT INTO reviews ({', '.join(row)}) VALUES (:{', :'.join(row)})"
    record = db.execute(query, row).lastrowid or 0
    db.execute("INSERT INTO records (id, citation) VALUES (?, ?)", (record, packed))
    return record


def _put(db: sqlite3.Connection, record: int, review: Review, status: str | None = None) -> None:
    query = "UPDATE reviews SET review = ?, status = ? WHERE id = ?"
    db.execute(query, (review.model_dump_json(), status or review.status, record))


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
            """SELECT files.*, digest = ? AS pasted, count(file) AS records, count(certainty) AS scored,
                total(status = 'begun') AS begun, total(status = 'finished') AS finished
            FROM files LEFT JOIN reviews ON file = files.id
            WHERE digest IS NOT NULL AND files.id = coalesce(?, files.id)
            GROUP BY files.id ORDER BY files.id DESC""",
            PASTED,
            only,
        )
        return [
            File.model_validate({**row, **{key: json.loads(row[key]) for key in ("problems", "warnings")}})
            for row in rows
        ]

    def file(self, file: int) -> File:
        for found in self.files(file):
            return found
        raise NotFound(f"there is no file {file}")

    def file_with(self, digest: str) -> int | None:
        return next((row["id"] for row in self._rows("SELECT id FROM files WHERE digest = ?", digest)), None)

    def add_file(
        self,
        name: str,
        digest: str,
        records: Iterable[tuple[Citation, Review | None]],
        notes: ReadingNotes,
    ) -> tuple[int, bool]:
        """Add all of the records or none. `notes` is read after them, so their reader may fill it.

        Gives the file's id, and whether it is new: one that has the same records is not added again.
        """
        with self._writing() as db:
            file = db.execute("INSERT INTO files (name) VALUES (?)", (name,)).lastrowid or 0
        content = hashlib.sha256()
        try:
            for group in batched(records, _ROWS):
                rows = [(citation, pack(citation), review) for citation, review in group]
                with self._writing() as db:
                    for citation, packed, review in rows:
                        content.update(packed)
                        record = _insert(db, file, citation, packed)
                        if review:  # Even with no decision to show, it belongs in the next export.
                            _put(db, record, review, "begun")
            with self._writing() as db:
                query = "SELECT id FROM files WHERE digest = ? OR content = ?"
                if same := db.execute(query, (digest, content.hexdigest())).fetchone():
                    db.execute("DELETE FROM files WHERE id = ?", (file,))
                    return same["id"], False
                db.execute(
                    "UPDATE files SET (digest, content, skipped, problems, warnings) = (?, ?, ?, ?, ?)"
                    " WHERE id = ?",
                    (
                        digest,
                        content.hexdigest(),
                        notes.skipped,
                        json.dumps(notes.problems),
                        json.dumps(notes.warnings),
                        file,
                    ),
                )
        except BaseException:
            self.remove_file(file)
            raise
        return file, True

    def remove_file(self, file: int) -> None:
        with self._writing() as db:
            db.execute("DELETE FROM files WHERE id = ?", (file,))

    def add_pasted(self, citation: Citation) -> tuple[int, bool]:
        """The record's id, and whether it is new: the same text is not added again."""
        with self._writing() as db:
            db.execute(
                "INSERT INTO files (name, digest) SELECT 'Pasted text', :digest"
                " WHERE NOT EXISTS (SELECT 1 FROM files WHERE digest = :digest)",
                {"digest": PASTED},
            )
            (file,) = db.execute("SELECT id FROM files WHERE digest = ?", (PASTED,)).fetchone()
            title = search_columns(citation)["folded_title"]
            for row in db.execute(f"{_RECORDS} AND file = ? AND folded_title = ?", (file, title)).fetchall():
                if unpack(row["citation"]) == citation:
                    return row["id"], False
            return _insert(db, file, citation, pack(citation)), True

    def remove_record(self, record: int) -> None:
        """A file goes with its last record."""
        with self._writing() as db:
            file = _record(db, record).file
            db.execute("DELETE FROM reviews WHERE id = ?", (record,))
            db.execute(
                "DELETE FROM files WHERE id = ? AND NOT EXISTS (SELECT 1 FROM reviews WHERE file = files.id)",
                (file,),
            )

    def summaries(self, query: QueueQuery) -> list[QueueEntry]:
        condition, values = query.where()
        rows = self._rows(
            f"""SELECT id, source_id, title, certainty, status FROM reviews
            WHERE {condition} ORDER BY {query.order_by()} LIMIT ? OFFSET ?""",
            *(*values, query.limit, query.offset),
        )
        return [QueueEntry(**row) for row in rows]

    def count(self, query: QueueQuery) -> int:
        condition, values = query.where()
        return int(self._rows(f"SELECT count(*) FROM reviews WHERE {condition}", *values)[0][0])

    def record(self, record: int) -> StoredRecord:
        with self._lock:
            return _record(self._db, record)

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
            current = _record(db, record).review
            if current.model_dump() == saved.model_dump():  # sent again, because the answer was lost
                return saved
            if current.revision != review.revision:
                raise Conflict(
                    f"record {record} was changed elsewhere: it is at revision {current.revision}, "
                    f"not {review.revision}"
                )
            _put(db, record, saved)
        return saved

    def change(
        self, record: int, change: str, apply: Callable[[StoredRecord], tuple[Review, Sequence[str]]]
    ) -> tuple[Review, Sequence[str]]:
        """Store the review that `apply` makes of the current one, and give it with the outcomes.

        A change whose id has been seen gets its first outcomes again, and alters nothing.
        """
        with self._writing() as db:
            stored = _record(db, record)
            query = "SELECT outcomes FROM changes WHERE record = ? AND id = ?"
            if seen := db.execute(query, (record, change)).fetchone():
                return stored.review, json.loads(seen["outcomes"])
            review, outcomes = apply(stored)
            if "applied" in outcomes:
                review = review.model_copy(update={"revision": stored.review.revision + 1})
                _put(db, record, review)
            db.execute("INSERT INTO changes VALUES (?, ?, ?)", (record, change, json.dumps(outcomes)))
        return review, outcomes
