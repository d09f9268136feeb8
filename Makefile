PYTHON ?= python3
PRESET ?= quick
BIN := .venv/bin
RTC := $(BIN)/rtc-bench
# A folder holds the theory of one preset, so each larger preset has its own.
FOLDER := $(if $(filter quick,$(PRESET)),latest,$(PRESET))
RESULTS := --results results/$(FOLDER)
# These need the extra `integrations`, or build an environment.
INTEGRATION_TESTS := tests/test_install.py \
	$(patsubst %,tests/integrations/test_%.py,catboost lightgbm lightning torchmetrics transformers)

.PHONY: install test test-integrations reproduce publish published-figures bench gpu-check

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(addprefix --ignore ,$(INTEGRATION_TESTS))

.venv/integrations-installed: .venv/installed
	$(BIN)/pip install --editable ".[integrations]"
	touch $@

test-integrations: .venv/integrations-installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(INTEGRATION_TESTS)

# Status 1 means that some runs or downloads failed, which should not hold up the other parts.
reproduce: install
	@failed=0; \
	results="$(RESULTS)"; \
	part() { echo "rtc-bench $$* $$results"; \
		$(RTC) "$$@" $$results || { failed=$$?; test $$failed -eq 1 || exit $$failed; }; }; \
	part run --spec experiments/tabular-$(PRESET).yaml; \
	test $(PRESET) != standard || part run --spec experiments/tabular-tuned.yaml; \
	part run --spec experiments/vision-$(PRESET).yaml; \
	part calibrators --spec experiments/tabular-$(PRESET).yaml; \
	part theory --spec experiments/theory/exact.yaml --preset $(PRESET); \
	test $(PRESET) = quick || part theory --spec experiments/theory/smoothed.yaml --preset $(PRESET); \
	part plot --figures figures/$(FOLDER); \
	part report --figures figures/$(FOLDER); \
	test $(PRESET) != standard || part compare results/published; \
	results="--results results/replay"; \
	part replay --from results/published --criterion logloss --criterion ts-refinement --criterion error; \
	part plot --figures figures/$(FOLDER) --figure talent-replay/boxplot-default-all; \
	exit $$failed

publish: install
	$(RTC) export results/published --update --results results/standard
	$(MAKE) published-figures

# Those that the docs show, or that match a figure or table of the paper.
PUBLISHED := theory/* calibrators-talent-default/* talent-tuned/boxplot-tuned-* talent-tuned/criteria-*-tuned-* \
	$(addprefix talent-default/,boxplot-* criteria-*-large stopping-times-large validation-*) \
	$(addprefix cifar/,boxplot table-*) cifar-cosine/training-curve-*

published-figures: install
	rm -rf figures/published
	$(RTC) plot --results results/published --figures figures/published --format png \
		$(patsubst %,--figure '%',$(PUBLISHED))
	$(RTC) report --results results/published --figures figures/published
	$(BIN)/python experiments/talent-copies/evidence.py results/published README.md docs/evidence.md docs/replay.md
	$(BIN)/python experiments/talent-copies/search_size.py

.venv-peers/installed: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --requirement $<
	touch $@

bench: .venv/integrations-installed .venv-peers/installed
	PYTHONPATH=. .venv-peers/bin/python benchmarks/temperature.py
	PYTHONPATH=. .venv-peers/bin/python benchmarks/calibrators.py
	$(BIN)/python benchmarks/first_use.py
	$(BIN)/python benchmarks/adapter_speed.py
	$(BIN)/python benchmarks/recording_cost.py
	$(BIN)/python benchmarks/backward_pass.py
	$(BIN)/python benchmarks/training_speed.py --epochs 32
	$(BIN)/python benchmarks/vision_epoch.py

gpu-check: install
	$(BIN)/python benchmarks/gpu_check.py
