PYTHON ?= python3
BIN := .venv/bin
# uv is much quicker, but only pip reads pip's configuration, such as a company's mirror.
install = $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python $(1) \
	|| $(BIN)/python -m pip install --quiet $(1)

.PHONY: run demo test lint live

run: .venv/ready
	$(BIN)/python -m core.cli app

demo: .venv/ready
	$(BIN)/python -m core.cli app --demo

# The tests start dozens of interpreters, which should not each compile the source again.
test: .venv/dev-ready
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

live: .venv/dev-ready
	$(BIN)/python -m tests.live.full $(if $(ENGINE),--engine $(ENGINE)) \
		$(if $(BASE_URL),--base-url $(BASE_URL)) $(ARGS)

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
	$(call install,--editable .)
	touch $@

.venv/dev-ready: requirements-dev.txt .venv/ready
	$(call install,-r requirements-dev.txt)
	touch $@
