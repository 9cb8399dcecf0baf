"""The current schema. Changing it takes a migration, and a new `REVISION`."""

from typing import Any

from sqlalchemy import JSON, Column, Float, ForeignKey, Integer, LargeBinary, MetaData, String, Table

REVISION = "0001"
metadata = MetaData()


def _of_run(name: str, keys: list[str], *columns: Column[Any]) -> Table:
    run = Column("run", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    return Table(name, metadata, run, *(Column(key, String, primary_key=True) for key in keys), *columns)


collections = Table(
    "collections",
    metadata,
    Column("fingerprint", String, primary_key=True),
    Column("activities", JSON, nullable=False),  # of each recording, by name, in the order of packed values
)

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("key", String, nullable=False, index=True),  # equal for runs that must give equal results
    Column("status", String, nullable=False),
    Column("params", JSON, nullable=False),
    Column("fingerprint", String, ForeignKey("collections.fingerprint"), nullable=False),
    Column("versions", JSON, nullable=False),
    Column("root", String),
    Column("started", String, nullable=False),
    Column("seconds", Float, nullable=False),
    sqlite_autoincrement=True,  # a deleted run's id is never given to another
)

outcomes = _of_run(
    "outcomes",
    ["name"],
    Column("error", String),
    Column("traceback", String),
    Column("notes", JSON, nullable=False),
    Column("seconds", Float, nullable=False),
    Column("losses", JSON, nullable=False),
    Column("truth", JSON),
    Column("background", String),
    Column("shares", JSON, nullable=False),
)

segmentations = _of_run(
    "segmentations",
    ["name", "variant"],
    Column("k_asked", Integer),
    Column("k_found", Integer, nullable=False),
    Column("segments", JSON, nullable=False),
)

summaries = _of_run("summaries", ["protocol"], Column("scores", JSON, nullable=False))

packed = _of_run(
    "packed",
    ["protocol", "metric", "variant"],
    Column("values", LargeBinary, nullable=False),  # little-endian float32, one a recording
    Column("weights", LargeBinary),  # NULL if all are 1
)
