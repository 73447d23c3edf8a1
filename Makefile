# Every target does its own set-up. It needs only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint bounds-check wheel-check libraries-check lowest-check

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

demo: install
	$(BIN)/kabal demo

test: install
	$(BIN)/pytest --quiet --numprocesses=2 --dist=loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bounds-check: install
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest --quiet --numprocesses=2 --dist=loadfile

libraries-check:
	PYTHON=$(PYTHON) bash .ci/libraries

lowest-check:
	PYTHON=$(PYTHON) bash .ci/lowest

wheel-check: install
	PYTHON=$(PYTHON) bash .ci/wheel
