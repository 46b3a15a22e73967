PYTHON ?= python3
BIN := .venv/bin
SOURCES := pyproject.toml $(wildcard web/runtimes/*.*)
# Some machines set this. Every process that a test starts would then compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run setup test test-setup test-engines test-packaging lint bench

run: setup
	$(BIN)/python serve.py $(FLAGS)

setup: .venv/installed

.venv/installed: $(SOURCES)
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

test-setup: .venv/installed-dev
	sh tests/install-programs.sh

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

test: test-setup lint
	$(BIN)/pytest --numprocesses 4 --dist worksteal

# Programs that Debian lacks are installed into the virtual environment.
test-engines: .venv/installed-dev
	sh tests/install-programs.sh engines
	PATH="$(CURDIR)/$(BIN):$$PATH" xvfb-run --auto-servernum $(BIN)/pytest tests/engines

test-packaging: test-setup
	$(BIN)/pytest tests/packaging

bench: test-setup
	$(BIN)/python -m benchmarks all --docs
