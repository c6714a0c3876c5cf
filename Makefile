PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint reproduce bench ui install

run: $(INSTALLED)
	$(BIN)/python run.py +experiment=ae_cnn_bgru_a330

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadgroup

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# FULL=1 uses the papers' full schedules, more seeds and more tests.
reproduce: $(INSTALLED)
	$(BIN)/aeroprog reproduce $(if $(FULL),--full)
	cp outputs/reproduce/all/results.md docs/results.md
	mkdir -p docs/figures
	cp outputs/reproduce/all/figures/effects_*.png docs/figures/

# QUICK=1 runs only the comparison with stock code, with one seed.
# QUICK=1 runs one seed against the stock code, without its slow Bi-LSTM.
bench: $(INSTALLED)
ifdef QUICK
	$(BIN)/python scripts/bench.py health_stage part_removal rare_failure --seeds 1
else
	$(BIN)/python scripts/bench.py
	$(BIN)/python scripts/bench_interfaces.py
	$(BIN)/python scripts/bench_segmentation.py
	$(BIN)/python scripts/bench_upsampling.py
endif

ui: $(INSTALLED)
	$(BIN)/aeroprog ui

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
