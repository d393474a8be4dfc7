PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint generate wheel-check bench

demo: generate
	$(BIN)/python examples/demo.py

test: $(VENV)/.installed
	$(BIN)/pytest -q -n auto

generate: $(VENV)/.installed
	$(BIN)/isadef generate

lint: $(VENV)/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/isadef generate --check

# Installs a wheel that is built from the sdist, and tries each command outside the checkout.
wheel-check: $(VENV)/.installed
	BUILD_PYTHON=$(abspath $(BIN)/python) PYTHON=$(PYTHON) .ci/try-wheel

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
