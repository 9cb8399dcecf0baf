"""Keeps every test, and every example in a docstring, away from the user's own store and cache."""

import pytest


@pytest.fixture(autouse=True)
def _own_state(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEGKIT_DB", str(tmp_path / "experiments.db"))
    monkeypatch.setenv("SEGKIT_CACHE", str(tmp_path / "cache"))
