PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint browser

demo: browser
	$(BIN)/recordmon demo

test: browser
	$(BIN)/pytest -n auto -q

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

browser: .venv/installed
	@$(BIN)/python scripts/get_browser.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
