PYTHON ?= python3
PRESET ?= quick
BIN := .venv/bin

.PHONY: install test reproduce

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

reproduce: install
	$(BIN)/rtc-bench run --suite tabular --preset $(PRESET)
	$(BIN)/rtc-bench run --suite vision --preset $(PRESET)
	$(BIN)/rtc-bench calibrators --preset $(PRESET)
	$(BIN)/rtc-bench theory --preset $(PRESET)
	$(BIN)/rtc-bench plot
