PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench sample

run: .venv/.product
	$(BIN)/sim run scenarios --report reports/latest

test: .venv/.development
	$(BIN)/pytest -n auto

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peer simulators need Python 3.12 or later: make bench PYTHON=python3.13
bench: .venv-bench/.installed
	.venv-bench/bin/python -m tests.bench $(ONLY)

sample: .venv/.development
	$(BIN)/python -m tests.sim.report.sample

.venv/.product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.development: .venv/.product
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

.venv-bench/.installed: pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install --quiet --disable-pip-version-check --editable ".[bench]"
	touch $@
