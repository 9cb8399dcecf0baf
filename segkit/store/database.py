"""Opening the file, bringing its schema up to date, and transactions that several processes can run at once."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from segkit.core.errors import SegkitError, describe
from segkit.store.tables import REVISION, metadata

_PATIENCE_SECONDS = 120


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        options = {"timeout": _PATIENCE_SECONDS, "isolation_level": None}  # we say BEGIN ourselves
        self.is_read_only = path.exists() and not all(os.access(one, os.W_OK) for one in (path, path.parent))
        address = URL.create("sqlite", database=str(path))
        if self.is_read_only:
            # A reader of a write-ahead log needs files beside the store. If there is no log, nothing can change.
            has_log = path.with_name(f"{path.name}-wal").exists()
            query = {"uri": "true", "mode": "ro", "immutable": str(int(not has_log))}
            address = URL.create("sqlite", database=path.absolute().as_uri(), query=query)
        self._engine = create_engine(address, connect_args=options, poolclass=NullPool)
        self._connection: Connection | None = None
        self._logs_ahead = False
        with self.transaction() as connection:
            current = self._revision(connection)
        if current is None:
            self._create()
        elif current != REVISION:
            self._migrate()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Connection]:
        """A writer takes its lock at the start: upgrading a reader's lock fails if another writer came first."""
        if write and self.is_read_only:
            raise SegkitError(f"{self.path}: the store is read-only. Copy it, and pass the copy as --db")
        try:
            if self._connection is None:
                self._connection = self._engine.connect()
                self._connection.exec_driver_sql("PRAGMA foreign_keys = ON")
            connection = self._connection
            try:
                if write and not self._logs_ahead:
                    self._log_ahead(connection)
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
                connection.commit()
            finally:
                connection.rollback()
        except DBAPIError as error:
            raise SegkitError(f"{self.path}: cannot be used as a store ({error.orig}). Check --db") from error
        except (ValueError, LookupError, TypeError) as error:  # from what a row holds
            if isinstance(error, SegkitError):
                raise
            raise SegkitError(f"{self.path}: the store is damaged ({describe(error)}). Restore a copy of it") from error

    def check(self) -> None:
        """Raise if SQLite finds the file damaged."""
        with self.transaction() as connection:
            if (verdict := connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar()) != "ok":
                raise SegkitError(f"{self.path}: the store is damaged ({verdict}). Restore a copy of it")

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _log_ahead(self, connection: Connection) -> None:
        """Switch to WAL. SQLite does not wait for the lock that this takes, so we do."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self._logs_ahead:
            try:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                connection.exec_driver_sql("PRAGMA synchronous = NORMAL")
                self._logs_ahead = True
            except DBAPIError as error:
                busy = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)

    def _revision(self, connection: Connection) -> str | None:
        tables = connection.exec_driver_sql("SELECT name FROM sqlite_master").scalars().all()
        if tables and not {"alembic_version", "runs"} <= set(tables):
            raise SegkitError(f"{self.path}: another program's database, not a segkit store. Check --db")
        return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() if tables else None

    def _create(self) -> None:
        """Give an empty file the current schema, without the time that importing Alembic takes."""
        with self.transaction(write=True) as connection:
            if self._revision(connection) is None:  # unless another process came first
                metadata.create_all(connection)
                connection.exec_driver_sql(
                    "CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"
                )
                connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (REVISION,))

    def _migrate(self) -> None:
        from alembic import command, config, util

        settings = config.Config()
        settings.set_main_option("script_location", "segkit.store:migrations")
        with self.transaction(write=True) as connection:
            settings.attributes["connection"] = connection
            try:
                command.upgrade(settings, REVISION)
            except util.CommandError as error:
                raise SegkitError(f"{self.path}: written by a newer segkit. Upgrade segkit to open it") from error
