"""The first schema."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "collections", sa.Column("fingerprint", sa.String, primary_key=True), _needed("activities", sa.JSON)
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.String, nullable=False, index=True),
        _needed("status", sa.String),
        _needed("params", sa.JSON),
        sa.Column("fingerprint", sa.String, sa.ForeignKey("collections.fingerprint"), nullable=False),
        _needed("versions", sa.JSON),
        sa.Column("root", sa.String),
        _needed("started", sa.String),
        _needed("seconds", sa.Float),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "outcomes",
        *_keys("name"),
        *(sa.Column(name, sa.String) for name in ("error", "traceback", "background")),
        *(_needed(name, sa.JSON) for name in ("notes", "losses", "shares")),
        _needed("seconds", sa.Float),
        sa.Column("truth", sa.JSON),
    )
    op.create_table(
        "segmentations",
        *_keys("name", "variant"),
        sa.Column("k_asked", sa.Integer),
        _needed("k_found", sa.Integer),
        _needed("segments", sa.JSON),
    )
    op.create_table("summaries", *_keys("protocol"), _needed("scores", sa.JSON))
    op.create_table(
        "packed",
        *_keys("protocol", "metric", "variant"),
        _needed("values", sa.LargeBinary),
        sa.Column("weights", sa.LargeBinary),
    )


def _needed(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def _keys(*names: str) -> list[sa.Column[Any]]:
    run = sa.Column("run", sa.Integer, sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)
    return [run, *(sa.Column(name, sa.String, primary_key=True) for name in names)]
