PYTHON ?= python3
BIN := .venv/bin

# Python compiles the modules that it imports, which costs less than pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test lint demo bench calibrate clean

test: lint .venv/compiled
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal

lint: .venv/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: .venv/installed .venv/compiled
	$(BIN)/python examples/demo.py out/demo

bench: .venv/with-bench .venv/compiled
	$(BIN)/python -m benchmarks $(ARGS)

calibrate: .venv/installed .venv/compiled
	$(BIN)/python -m studies.calibration $(ARGS)

clean:
	rm -rf .venv out

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	touch $@

# Numba does not notice when a function that a cached one calls has changed in another file.
.venv/compiled: $(shell grep -rl --include='*.py' caronfox._core.jit src) | $(BIN)/python
	find src -name '*.nb[ic]' -delete
	touch $@
