# Every target sets up .venv first. `make help` lists them.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SPECS := $(filter-out radius _%,$(basename $(notdir $(wildcard configs/*.yaml))))
DEFAULTS := $(filter default_% missing,$(SPECS))

.PHONY: help demo test lint paper accuracy paper-quick figures bench

help:
	@grep -hE '^[a-z-]+:.*## ' Makefile | sed -E 's/:.*## /\t/' | expand -t 14

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/installed

demo: $(VENV)/installed ## Run a small experiment: a table, and out/radius/jaccard.png
	$(BIN)/lfnet sweep radius --out out/radius

test: $(VENV)/installed-dev ## Run the tests
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/installed-dev ## Check style, types, imports and the generated pages
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python scripts/reproduction.py --check

paper: SWEPT := $(filter-out $(DEFAULTS),$(SPECS))
accuracy: SWEPT := $(DEFAULTS)
paper: ## Rerun the papers' experiments into results/; resumes if stopped
accuracy: ## The same for the experiments on the default fits
paper accuracy: $(VENV)/installed
	for spec in $(SWEPT); do \
	  $(BIN)/lfnet sweep $$spec --out results/$$spec --skip-missing $(FLAGS) || exit; \
	done
	$(BIN)/python scripts/reproduction.py

paper-quick: $(VENV)/installed ## Both, with few trials, into out/quick, and check the orderings
	for spec in $(SPECS); do \
	  $(BIN)/lfnet sweep $$spec --out out/quick/$$spec --skip-missing --quick --fresh || exit; \
	done
	$(BIN)/python scripts/check_orderings.py out/quick

figures: $(VENV)/installed ## Redraw the figures, tables and generated pages from the CSVs
	for spec in $(SPECS); do $(BIN)/lfnet plot results/$$spec || exit; done
	$(BIN)/python scripts/reproduction.py

bench: $(VENV)/installed-bench ## Measure speed into results/benchmarks; DATA=folder adds public sets
	for script in leaders network interfaces runner analyses; do \
	  $(BIN)/python scripts/bench_$$script.py || exit; \
	done
	for script in peers defaults; do \
	  $(BIN)/python scripts/bench_$$script.py $(if $(DATA),--data $(DATA)) || exit; \
	done
	$(BIN)/python scripts/reproduction.py
