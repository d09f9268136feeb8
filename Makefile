PYTHON ?= python3
PRESET ?= quick
BIN := .venv/bin
RTC := $(BIN)/rtc-bench
# A folder holds the theory of one preset, so each larger preset has its own.
FOLDER := $(if $(filter quick,$(PRESET)),latest,$(PRESET))
RESULTS := --results results/$(FOLDER)

.PHONY: install test reproduce publish bench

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
	$(RTC) run --suite tabular --preset $(PRESET) $(RESULTS)
	$(RTC) run --suite vision --preset $(PRESET) $(RESULTS)
	$(RTC) calibrators --preset $(PRESET) $(RESULTS)
	$(RTC) theory --preset $(PRESET) $(RESULTS)
ifneq ($(PRESET),quick)
	$(RTC) theory --preset $(PRESET) --smoothing $(RESULTS)
endif
	$(RTC) plot $(RESULTS) --figures figures/$(FOLDER)
	$(RTC) report $(RESULTS) --figures figures/$(FOLDER)
ifeq ($(PRESET),standard)
	$(RTC) compare results/published $(RESULTS)
endif

publish: install
	$(RTC) export results/published --update --results results/standard
	rm -rf figures/published
	$(RTC) plot --results results/published --figures figures/published
	$(RTC) report --results results/published --figures figures/published

.venv-peers/installed: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --requirement $<
	touch $@

bench: install .venv-peers/installed
	PYTHONPATH=. .venv-peers/bin/python benchmarks/temperature.py
	$(BIN)/python benchmarks/training_speed.py --epochs 32
	$(BIN)/python benchmarks/vision_epoch.py
