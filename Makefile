PYTHON ?= python3
BIN := .venv/bin
ENGINE ?=
BASE_URL ?=

.PHONY: run demo test lint live

run: .venv/ready
	$(BIN)/python -m core.cli app

demo: .venv/ready
	$(BIN)/python -m core.cli app --demo

test: .venv/dev-ready
	$(BIN)/python -m pytest -n 2 --dist loadfile

lint: .venv/dev-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Traitscope needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/ready: requirements.txt pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	touch $@

.venv/dev-ready: requirements-dev.txt .venv/ready
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -r requirements-dev.txt
	touch $@
