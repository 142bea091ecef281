PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo benchmarks

test: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

demo: .venv/has-demo
	$(BIN)/steadytopics demo $(ARGS)

benchmarks: .venv/has-benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
