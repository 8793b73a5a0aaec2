PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint figures

demo: .venv/.base
	$(BIN)/roccvx demo --plot roc.png

test: .venv/.test
	$(BIN)/pytest -q -n 2

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

figures: .venv/.base
	$(BIN)/python -m paper_figures

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.test .venv/.lint: .venv/.%: .venv/.base
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
