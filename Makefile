PYTHON ?= python3
PRESET ?= quick
BIN := .venv/bin

.PHONY: install test reproduce bench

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

.venv-peers/installed: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --requirement $<
	touch $@

bench: install .venv-peers/installed
	PYTHONPATH=. .venv-peers/bin/python benchmarks/temperature.py
	$(BIN)/python benchmarks/training_speed.py --epochs 32
	$(BIN)/python benchmarks/vision_epoch.py
