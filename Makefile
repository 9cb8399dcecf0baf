PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint generated

demo: .venv/basic
	$(BIN)/segkit demo

test: .venv/full
	$(BIN)/pytest --numprocesses auto --dist loadfile

lint: .venv/full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

generated: .venv/basic
	$(BIN)/typer segkit.cli utils docs --name segkit --title Commands --output docs/cli.md
	$(BIN)/python docs/api.py > docs/api.md
	$(BIN)/python docs/timing.py docs/timing.png
	rm -f docs/result.db*
	$(BIN)/segkit train --dataset synthetic --clusterers steps,twfinch,kmeans,equal --method raw --db docs/result.db
	$(BIN)/segkit plot 1 --most 2 --db docs/result.db --force -o docs/result.png
	rm docs/result.db*
	rm -f experiments.db.example
	$(BIN)/segkit sweep --dataset synthetic --set synthetic.recordings=3 --vary window=25,auto --seeds 2 \
		--db experiments.db.example
	$(BIN)/python -c "import sqlite3; sqlite3.connect('experiments.db.example').execute('PRAGMA journal_mode=DELETE')"

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/basic: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/full: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable ".[video,cluster,dev]"
	touch $@ .venv/basic
