PYTHON ?= python3
PORT ?= 8440
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run install test lint check soak benchmarks constraints

run: install
	@export VIERAUGEN_HOME="$(CURDIR)/.demo" VIERAUGEN_DATABASE_URL= && \
	$(BIN)/vieraugen init --demo && exec $(BIN)/vieraugen serve --port $(PORT)

install: .venv/installed

test: .venv/installed-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

soak: .venv/installed-test
	$(BIN)/python -m pytest -m soak -rP $(ARGS)

lint: .venv/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

check: lint test

# All of them, or some: make benchmarks ONLY="features issuing"
benchmarks: .venv/installed-peers
	-$(MAKE) --silent .venv-oracle/installed
	$(BIN)/python benchmarks $(ONLY)

# Pins every dependency for every platform. Needs uv.
constraints:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra test --extra lint pyproject.toml -o constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
	"Vieraugen needs Python 3.11 or newer. Name one with: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time, this takes a few minutes."
	$(INSTALL) -e .
	@touch $@

.venv/installed-%: .venv/installed
	$(INSTALL) -e ".[$*]"
	@touch $@

.venv/installed-peers: benchmarks/requirements.txt .venv/installed-test
	$(INSTALL) -r $<
	@touch $@

# pref_voting, which the council's counts are compared with, needs older libraries than we do.
.venv-oracle/installed:
	$(PYTHON) -m venv .venv-oracle
	.venv-oracle/bin/python -m pip install --quiet --no-compile pref_voting==1.18.2
	@touch $@
