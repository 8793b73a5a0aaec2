PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --editable

# The matrices are small, and the tests run in several processes: BLAS threads would only contend.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1

.PHONY: demo test lint figures

demo: .venv/.base
	$(BIN)/roccvx demo --plot roc.png

test: .venv/.dev
	$(ONE_THREAD) $(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m tools.check_docstrings

figures: .venv/.base
	$(BIN)/python -m paper_figures

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(INSTALL) ".[test,lint]"
	touch $@ .venv/.base
