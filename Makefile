PYTHON ?= python3
BIN := .venv/bin

.PHONY: test browser demo benchmarks

test: .venv/has-test browser
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q

# The tests drive a Chromium. Without one on the PATH, root gets Debian's, and anyone else Playwright's.
browser: .venv/has-test
	@if command -v chromium || command -v chromium-browser || command -v google-chrome; then :; \
	elif [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && apt-get install -y -qq chromium; \
	else $(BIN)/playwright install --no-shell chromium; fi

demo: .venv/has-demo
	$(BIN)/steadytopics demo $(ARGS)

benchmarks: .venv/has-benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
