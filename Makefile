PYTHON ?= python3
BIN := .venv/bin

# Python compiles the modules that it imports, which costs less than pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test test-long lint demo bench calibrate clean

# ArviZ writes a stamp at its first import of a day, and two workers that race to do so fail.
test: lint
	$(BIN)/python -W ignore -c "import arviz"
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal -m "not long"

test-long: .venv/with-test
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist worksteal -m long tests/checks tests/inference tests/twins

lint: .venv/with-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

demo: .venv/installed
	$(BIN)/python examples/demo.py out/demo

bench: .venv/with-bench
	$(BIN)/python -m benchmarks $(ARGS)

calibrate: .venv/installed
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
