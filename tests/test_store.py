import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from helpers import QUICK, REPO, folder, segkit, segkit_json, write

from segkit.store import tables
from segkit.store.database import Database

WRITER = """
from segkit.store.records import Outcome
from segkit.store.store import Store
for _ in range(25):
    with Store(create=True) as store:
        run = store.start({"task": "segment", "clusterers": "x"}, "data", {"a": "all"}, {}, None, False)
        store.record({run: [Outcome("a")]})
        store.finish(run, "complete", "tsa", {})
"""


def test_migrations_give_the_declared_schema(tmp_path):
    with Database(tmp_path / "new.db").transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


@pytest.mark.parametrize(
    "stored", [REPO / "experiments.db.example", *(REPO / "tests/stored").glob("*.db")], ids=lambda p: p.name
)
def test_stored_databases_open_whole(stored):
    shutil.copy(stored, "experiments.db")
    rows = segkit_json("compare", "--by", "window")
    assert {(row["window"], row["runs"]) for row in rows} == {(25, 2), ("auto", 2)}
    shown = segkit_json("runs", "show", 1, "--protocol", "twfinch")
    assert shown["scores"]["kmeans"]["mof"] == segkit_json("runs", "show", 1)["scores"]["kmeans"]["mof"]
    assert all(recording["losses"] for recording in shown["recordings"])


def test_several_processes_create_and_write_one_store():
    writers = [subprocess.Popen([sys.executable, "-c", WRITER]) for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    with sqlite3.connect("experiments.db") as connection:
        assert connection.execute("SELECT count(*) FROM runs WHERE status = 'complete'").fetchone() == (100,)


def test_an_empty_store_says_what_to_run_first():
    assert "segkit demo" in segkit("compare", "--by", "window", code=1).stderr
    assert segkit_json("runs", "list") == []
    assert not Path("experiments.db").exists()


def test_other_files_are_refused_and_left_alone():
    notes = write("notes.txt", "not a database " * 20)
    with sqlite3.connect("other.db") as connection:
        connection.execute("CREATE TABLE runs (x)")
    for path in (notes, Path("other.db")):
        before = path.read_bytes()
        assert "--db" in segkit("train", *folder(), *QUICK, "--db", path, code=1).stderr
        assert path.read_bytes() == before


def test_a_newer_store_asks_for_an_upgrade():
    shutil.copy(REPO / "experiments.db.example", "experiments.db")
    with sqlite3.connect("experiments.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "newer segkit" in segkit("runs", "list", code=1).stderr


def test_diff_rerun_and_delete():
    first = segkit_json("train", *folder(), *QUICK)
    again = segkit_json("runs", "rerun", 1)
    assert (again["run"], again["params"], again["scores"]) == (2, first["params"], first["scores"])
    segkit("train", *folder(), *QUICK, "--k", 2)
    assert segkit_json("runs", "diff", 1, 3)["params"] == {"k": ["truth", 2]}
    assert "no run 9" in segkit("runs", "delete", 3, 9, code=1).stderr
    segkit("runs", "delete", 3)
    assert segkit_json("train", *folder(), *QUICK)["run"] == 4
    with sqlite3.connect("experiments.db") as connection:
        assert connection.execute("SELECT count(*) FROM segmentations WHERE run = 3").fetchone() == (0,)
