"""The reviews file: its schema, and opening it without harming a file that is not ours."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from meshtag.errors import InputError, MeshtagError
from meshtag.formats import unpack
from meshtag.server.queue import folded, search_columns

SCHEMA_VERSION = 2

# The version is a row, not a pragma, so that it survives a backup made with `.dump`. A review has a table
# of its own, so that saving a decision does not rewrite the record's text.
_VERSION_1 = """
CREATE TABLE meshtag (schema_version INTEGER NOT NULL);
INSERT INTO meshtag VALUES (1);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    added TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    digest TEXT,
    skipped INTEGER NOT NULL DEFAULT 0,
    problems TEXT NOT NULL DEFAULT '[]'
);
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    title TEXT NOT NULL,
    certainty REAL,
    status TEXT NOT NULL DEFAULT 'new',
    review TEXT NOT NULL DEFAULT '{"revision": 0}'
);
CREATE INDEX reviews_by_file ON reviews (file, status, certainty);
CREATE INDEX reviews_unscored ON reviews (id) WHERE certainty IS NULL;
CREATE TABLE records (
    id INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    citation BLOB NOT NULL,
    suggestions TEXT
)
"""

# `content` is a digest of a file's records as read. `changes` has the changes that were received.
_TO_VERSION_2 = """
ALTER TABLE files ADD COLUMN content TEXT;
ALTER TABLE files ADD COLUMN warnings TEXT NOT NULL DEFAULT '[]';
ALTER TABLE reviews ADD COLUMN source_id TEXT;
ALTER TABLE reviews ADD COLUMN folded_title TEXT NOT NULL DEFAULT '';
ALTER TABLE reviews ADD COLUMN folded_id TEXT NOT NULL DEFAULT '';
CREATE TABLE changes (
    record INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    id TEXT NOT NULL,
    outcomes TEXT NOT NULL,
    PRIMARY KEY (record, id)
) WITHOUT ROWID;
UPDATE meshtag SET schema_version = 2
"""


def _run(db: sqlite3.Connection, script: str) -> None:
    for statement in script.split(";"):  # `executescript` would commit the open transaction
        db.execute(statement)


def _upgrade_to_version_2(db: sqlite3.Connection) -> None:
    _run(db, _TO_VERSION_2)
    db.create_function("folded", 1, folded)
    db.execute("UPDATE reviews SET folded_title = folded(title)")
    for record, packed in db.execute("SELECT id, citation FROM records"):
        with suppress(MeshtagError):  # One damaged record must not close the file to the others.
            db.execute(
                "UPDATE reviews SET source_id = :source_id, folded_title = :folded_title,"
                " folded_id = :folded_id WHERE id = :id",
                {"id": record, **search_columns(unpack(packed))},
            )


def connect(path: Path) -> sqlite3.Connection:
    """Open a reviews file, creating it if it is missing or empty, and upgrading it if it is older."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(path, timeout=10, isolation_level=None, check_same_thread=False)
        try:
            _prepare(db, path)
        except BaseException:
            db.close()
            raise
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(path, f"cannot be used as a reviews file: {cause}") from error
    return db


def _prepare(db: sqlite3.Connection, path: Path) -> None:
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    # With the rollback journal, not WAL, the one file holds every commit, and may simply be copied.
    db.execute("PRAGMA synchronous = EXTRA")
    if not db.execute("PRAGMA page_count").fetchone()[0]:
        db.execute("PRAGMA auto_vacuum = FULL")  # Deleting a file gives its space back.
    with db:
        db.execute("BEGIN IMMEDIATE")
        tables = {row["name"] for row in db.execute("SELECT name FROM sqlite_master")}
        if not tables:
            _run(db, _VERSION_1)
        elif "meshtag" not in tables:
            raise InputError(path, "a database, but not one of meshtag's reviews")
        (version,) = db.execute("SELECT max(schema_version) FROM meshtag").fetchone()
        if not isinstance(version, int):
            raise InputError(path, "damaged: it states no schema version")
        if version > SCHEMA_VERSION:
            raise InputError(
                path,
                f"reviews format {version} is newer than this meshtag reads ({SCHEMA_VERSION}); upgrade it",
            )
        if version == 1:
            _upgrade_to_version_2(db)
        # A file gets its digest once it has been read to its end. Without one, a kill cut its upload short.
        db.execute("DELETE FROM files WHERE digest IS NULL")
